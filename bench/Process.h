#pragma once

#include <string>
#include <vector>

namespace clptx::bench {

/// Runs a program to its end. Throws if it fails.
void runProcess(const std::vector<std::string> &command);
/// The same, but returns its peak resident memory.
double peakMegabytesOf(const std::vector<std::string> &command);

} // namespace clptx::bench
