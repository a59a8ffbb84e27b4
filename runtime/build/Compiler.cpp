#include "runtime/build/Compiler.h"

#include "base/Process.h"
#include "runtime/build/CompileCache.h"
#include "runtime/cuda/Prefix.h"

#include <csignal>
#include <filesystem>

namespace clptx::core {
namespace {

CompileResult crash(const std::string &log) { return {.log = log, .status = CompileResult::Status::Crashed}; }

CompileResult runCompiler(const std::string &request, Interruption &interruption,
                          const std::function<void()> &meanwhile = {}) {
  base::Process process({compilerPath(), "--request"}, {.input = request});
  interruption.watch(process.id());
  if (meanwhile)
    meanwhile();
  const base::ProcessResult run = process.wait();
  interruption.watch(0);
  if (run.out.empty())
    return crash(run.err + "error: the compiler " + run.describeEnd() + "\n");
  CompileResult result = parseResult(run.out);
  // What LLVM's own options print.
  result.log += run.err;
  return result;
}

} // namespace

const std::string &compilerPath() {
  static const auto &path = *new std::string(findInPrefix("bin", "clptx"));
  return path;
}

std::string compilerIdentity() {
  std::error_code showsOnRunning;
  const auto size = std::filesystem::file_size(compilerPath(), showsOnRunning);
  const auto time = std::filesystem::last_write_time(compilerPath(), showsOnRunning);
  return compilerPath() + " " + std::to_string(size) + " " + std::to_string(time.time_since_epoch().count());
}

void Interruption::trigger() {
  const std::scoped_lock lock(mutex_);
  isTriggered_ = true;
  if (process_ != 0)
    kill(process_, SIGKILL);
}

bool Interruption::isTriggered() const {
  const std::scoped_lock lock(mutex_);
  return isTriggered_;
}

void Interruption::watch(pid_t process) {
  const std::scoped_lock lock(mutex_);
  process_ = process;
  if (isTriggered_ && process != 0)
    kill(process, SIGKILL);
}

CompileResult compileUncached(const CompileRequest &request, Interruption &interruption) {
  return runCompiler(serialize(request), interruption);
}

CompileResult compile(const CompileRequest &request, const std::function<void()> &meanwhile) {
  if (compilerPath().empty())
    return crash("error: cannot compile at run time: bin/clptx is not installed with this library\n");
  try {
    const std::string text = serialize(request);
    const CompileCache cache({compilerIdentity(), text});
    if (std::optional<CompileResult> cached = cache.find())
      return std::move(*cached);
    Interruption never;
    CompileResult result = runCompiler(text, never, meanwhile);
    cache.store(result);
    return result;
  } catch (const base::Error &error) {
    return crash("error: " + std::string(error.what()) + "\n");
  }
}

} // namespace clptx::core
