// Compiles at run time by spawning clptx, so that LLVM never enters the user's process.
#pragma once

#include "abi/CompileProtocol.h"

#include <functional>
#include <mutex>
#include <sys/types.h>

namespace clptx::core {

using clptx::CompileRequest;
using clptx::CompileResult;

/// Empty if clptx is not installed with this library.
const std::string &compilerPath();

/// It tells two builds of the compiler apart, even if they report one version.
std::string compilerIdentity();

/// Lets another thread end a compile.
class Interruption {
public:
  void trigger();
  bool isTriggered() const;
  /// Zero when the process has ended.
  void watch(pid_t process);

private:
  mutable std::mutex mutex_;
  pid_t process_ = 0;
  bool isTriggered_ = false;
};

/// The result says whether it succeeded, and its log why not. If the compiler has to run, so does
/// `meanwhile`.
CompileResult compile(const CompileRequest &request, const std::function<void()> &meanwhile = {});
CompileResult compileUncached(const CompileRequest &request, Interruption &interruption);

} // namespace clptx::core
