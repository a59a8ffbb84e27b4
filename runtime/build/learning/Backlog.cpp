#include "runtime/build/learning/Backlog.h"

#include "runtime/build/CompileCache.h"
#include "runtime/build/learning/School.h"
#include "runtime/build/learning/Seat.h"

#include <cstdlib>
#include <filesystem>
#include <future>
#include <unistd.h>

namespace clptx::core::backlog {
namespace {

/// Each request holds its program's bitcode, and reading them delays the driver's start.
constexpr std::size_t maxBytes = std::size_t{8} << 20;

struct Draft {
  Interruption interruption;
  std::promise<CompileResult> promise;
  std::future<CompileResult> result = promise.get_future();
};

struct State {
  std::mutex mutex;
  /// By the text of their requests.
  std::map<std::string, std::shared_ptr<Draft>> drafts;
  std::vector<std::string> left;
  std::size_t leftBytes = 0;
  pid_t process = getpid();
};

State &state() {
  static State &one = *new State;
  return one;
}

CompileCache entry() {
  return CompileCache({"backlog", compilerIdentity(), std::filesystem::read_symlink("/proc/self/exe")});
}

void interruptAll() {
  // In a forked child, the compilers are the parent's.
  if (state().process != getpid())
    return;
  const std::scoped_lock lock(state().mutex);
  for (const auto &[request, draft] : state().drafts)
    draft->interruption.trigger();
}

void startDraft(const std::string &request) {
  const auto draft = std::make_shared<Draft>();
  runInBackground([draft, request] {
    CompileResult result{.status = CompileResult::Status::Crashed};
    ignoringErrors([&] {
      if (const Seat seat; !draft->interruption.isTriggered())
        result = compileUncached(parseRequest(request), draft->interruption);
    });
    draft->promise.set_value(std::move(result));
  });
  const std::scoped_lock lock(state().mutex);
  state().drafts.emplace(request, draft);
}

} // namespace

void start() noexcept {
  static std::once_flag once;
  std::call_once(once, [] {
    ignoringErrors([] {
      const std::optional<CompileResult> stored = entry().find();
      if (!stored || stored->outputs.empty() || adaptationFromEnvironment() == Adaptation::Off)
        return;
      entry().store({});
      std::atexit(interruptAll);
      for (const std::string &request : stored->outputs)
        startDraft(request);
    });
  });
}

std::optional<CompileResult> take(const CompileRequest &request) {
  std::unique_lock lock(state().mutex);
  const auto found = state().drafts.empty() ? state().drafts.end() : state().drafts.find(serialize(request));
  if (found == state().drafts.end() || !found->second->result.valid())
    return std::nullopt;
  std::future<CompileResult> result = std::move(found->second->result);
  lock.unlock();
  return result.get();
}

void leaveForNextRun(const CompileRequest &request) {
  std::string text = serialize(request);
  const std::scoped_lock lock(state().mutex);
  if (state().leftBytes + text.size() > maxBytes || std::ranges::count(state().left, text) != 0)
    return;
  state().leftBytes += text.size();
  state().left.push_back(std::move(text));
}

void save() {
  const std::scoped_lock lock(state().mutex);
  if (!state().left.empty())
    entry().store({.outputs = state().left});
}

} // namespace clptx::core::backlog
