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
};

/// The first contender is clptx. The row holds the median times, in microseconds.
inline Row race(const Bench &bench, const std::string &name, int rounds,
                const std::vector<Contender> &contenders) {
  std::vector<std::vector<double>> times(contenders.size());
  for (int round = 0; round < (bench.quick ? 1 : rounds); ++round) {
    for (std::size_t index = 0; index < contenders.size(); ++index) {
      const auto before = std::chrono::steady_clock::now();
      contenders[index].run();
      times[index].push_back(
          std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - before).count());
      contenders[index].tidy();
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
