// Helpers for tests that run kernels. Everything is found relative to the test's own binary.
#pragma once

#include <clptx/clptx.hpp>
#include <gtest/gtest.h>

#include <functional>
#include <string>
#include <vector>

namespace clptx::test {

/// The device that CLPTX_DEVICE names, else the simulator.
const Device &device();

/// Compiles with the clptx beside the test, and loads the result. C++ needs "-cl-std=CLC++2021".
Program compile(std::string_view source, std::vector<std::string> options = {});
Program compileFile(const std::string &path, std::vector<std::string> options = {});

/// A path under the build tree or prefix that the test is in, such as "bin/clptx".
std::string prefixFile(const std::string &path);
inline std::string sharedFile(const std::string &path) { return prefixFile("share/" + path); }

std::string readFile(const std::string &path);

class TemporaryFolder {
public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder &) = delete;
  ~TemporaryFolder();

  const std::string &path() const { return path_; }
  std::string operator/(const std::string &name) const { return path_ + "/" + name; }
  /// Returns the file's path.
  std::string write(const std::string &name, std::string_view bytes) const;

private:
  std::string path_;
};

struct RunResult {
  /// Negative for a signal.
  int status = 0;
  std::string out, err;
};

/// Runs a program with no shell between. `folder` is its working directory.
RunResult run(const std::vector<std::string> &command, const std::string &folder = ".");

/// The message of the exception that `action` throws, or "(nothing was thrown)".
std::string errorOf(const std::function<void()> &action);

/// For EXPECT_TRUE; a failure shows both texts.
testing::AssertionResult contains(const std::string &text, const std::string &part);

} // namespace clptx::test
