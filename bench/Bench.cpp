#include "Bench.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace clptx::bench {
namespace {

using Clock = std::chrono::steady_clock;

double secondsSince(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

std::vector<Suite> &suites() {
  static std::vector<Suite> registered;
  return registered;
}

pid_t spawn(const std::vector<std::string> &command) {
  std::vector<char *> arguments;
  arguments.reserve(command.size() + 1);
  for (const std::string &word : command)
    arguments.push_back(const_cast<char *>(word.c_str()));
  arguments.push_back(nullptr);
  pid_t child = 0;
  if (posix_spawnp(&child, arguments[0], nullptr, nullptr, arguments.data(), environ) != 0)
    throw std::runtime_error("cannot start " + command.front());
  return child;
}

bool hasEnded(const std::vector<std::string> &command, pid_t child, int waitOptions) {
  int status = 0;
  const pid_t ended = waitpid(child, &status, waitOptions);
  if (ended < 0 || status != 0)
    throw std::runtime_error(command.front() + " failed");
  return ended != 0;
}

} // namespace

bool Bench::wants(const std::string &row) const {
  return only.empty() ||
         std::ranges::any_of(only, [&](const std::string &part) { return row.find(part) != row.npos; });
}

double Bench::time(const std::function<void()> &start, const std::function<void()> &finish) const {
  constexpr double batchSeconds = 0.015;
  constexpr double slowSeconds = 0.1;
  const auto batch = [&](int count) {
    const Clock::time_point before = Clock::now();
    for (int turn = 0; turn < count; ++turn)
      start();
    finish();
    return secondsSince(before) / count;
  };
  const double once = batch(1);
  if (quick || once > slowSeconds)
    return once;
  const int count = static_cast<int>(std::ceil(batchSeconds / batch(once < 1e-3 ? 8 : 1)));
  return median({batch(count), batch(count), batch(count)});
}

Suite::Suite(int rank, const char *name, void (*run)(Bench &)) : rank(rank), name(name), run(run) {
  suites().insert(std::ranges::upper_bound(suites(), rank, {}, &Suite::rank), *this);
}

const std::vector<Suite> &Suite::all() { return suites(); }

std::string prefixFile(const std::string &path) {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() / path;
}

std::string readFile(const std::string &path) {
  std::ifstream file(path, std::ios::binary);
  if (!file)
    throw std::runtime_error("cannot read " + path);
  return {std::istreambuf_iterator<char>(file), {}};
}

double runProcess(const std::vector<std::string> &command) {
  const Clock::time_point before = Clock::now();
  hasEnded(command, spawn(command), 0);
  return secondsSince(before);
}

// The figure that wait4 gives would include this process's own peak.
double peakMegabytesOf(const std::vector<std::string> &command) {
  const pid_t child = spawn(command);
  double kibibytes = 0;
  while (!hasEnded(command, child, WNOHANG)) {
    std::ifstream status("/proc/" + std::to_string(child) + "/status");
    for (std::string word; status >> word;)
      if (word == "VmHWM:")
        status >> kibibytes;
  }
  return kibibytes * 1024e-6;
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

} // namespace clptx::bench
