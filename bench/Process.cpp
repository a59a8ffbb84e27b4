#include "Process.h"

#include <fstream>
#include <spawn.h>
#include <stdexcept>
#include <sys/wait.h>
#include <unistd.h>

namespace clptx::bench {
namespace {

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

void runProcess(const std::vector<std::string> &command) { hasEnded(command, spawn(command), 0); }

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

} // namespace clptx::bench
