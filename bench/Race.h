// Times clptx and its peers in turns, for jobs that share the host's memory and the bus, whose speed drifts.
#pragma once

#include "Bench.h"

#include <chrono>

namespace clptx::bench {

struct Contender {
  std::string name;
  /// Does the job once.
  std::function<void()> run;
  /// Untimed, after each run.
  std::function<void()> tidy = [] {};

  /// In microseconds.
  double time() const {
    const auto before = std::chrono::steady_clock::now();
    run();
    const std::chrono::duration<double, std::micro> taken = std::chrono::steady_clock::now() - before;
    tidy();
    return taken.count();
  }
};

/// The first contender is clptx. The row holds the median times, in microseconds.
inline Row race(const Bench &bench, const std::string &name, int rounds,
                const std::vector<Contender> &contenders) {
  std::vector<std::vector<double>> times(contenders.size());
  const int turns = bench.quick ? 1 : 3, runsPerTurn = bench.quick ? 1 : rounds / turns;
  for (int turn = 0; turn < turns; ++turn) {
    for (std::size_t index = 0; index < contenders.size(); ++index) {
      // The first run pays for the GPU's switch from the other contender's context.
      contenders[index].time();
      for (int run = 0; run < runsPerTurn; ++run)
        times[index].push_back(contenders[index].time());
    }
  }
  Row row{name, "us", {contenders[0].name, median(times[0])}};
  for (std::size_t index = 1; index < contenders.size(); ++index)
    row.peers.push_back({contenders[index].name, median(times[index])});
  return row;
}

/// For a job that is `count` repetitions.
inline Row perRepetition(Row row, int count) {
  row.ours.value /= count;
  for (Figure &peer : row.peers)
    peer.value /= count;
  return row;
}

} // namespace clptx::bench
