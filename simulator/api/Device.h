// The simulated device's state, which the driver calls share.
#pragma once

#include "simulator/api/WorkQueue.h"
#include "simulator/exec/Launch.h"

#include <chrono>

namespace clptx::sim {

using cuda::Result;

/// Ends a driver call.
struct ApiError {
  Result result;
  std::string explanation = {};
};

/// Of this thread's last call.
inline thread_local std::string lastExplanation;

inline void check(bool condition, Result otherwise = Result::InvalidValue) {
  if (!condition)
    throw ApiError{otherwise};
}

template <class Handle> std::uint64_t numberOf(Handle handle) {
  if constexpr (std::is_pointer_v<Handle>)
    return reinterpret_cast<std::uint64_t>(handle);
  else
    return handle;
}

template <class Object, class Handle>
std::shared_ptr<Object> lookUp(const Registry<Object> &registry, Handle handle) {
  std::shared_ptr<Object> object = registry.find(numberOf(handle));
  check(object != nullptr, Result::InvalidHandle);
  return object;
}

template <class Object, class Handle>
void publish(Registry<Object> &registry, std::type_identity_t<std::shared_ptr<Object>> object,
             Handle *handle) {
  check(handle != nullptr);
  *handle = std::bit_cast<Handle>(registry.add(std::move(object)));
}

template <class Object, class Handle> void destroy(Registry<Object> &registry, Handle handle) {
  check(registry.remove(numberOf(handle)), Result::InvalidHandle);
}

struct Kernel {
  std::shared_ptr<const Module> module;
  const Function *entry = nullptr;
  std::atomic<std::uint32_t> maxDynamicSharedBytes = 0;
  std::atomic<bool> mayLoadWholeWords = false;
  std::atomic<Watcher> watcher = nullptr;
  std::atomic<void *> watcherData = nullptr;
  int device = 0;
};

struct LoadedModule {
  std::shared_ptr<const Module> code;
  /// Handles, by the entries' names.
  std::map<std::string, std::uint64_t, std::less<>> kernels;
};

struct GraphNode {
  Launch launch;
  /// The indices of the nodes that it follows.
  std::vector<std::size_t> after;
  /// If it has one, it records that and launches nothing.
  cuda::Event event = nullptr;
};

using Graph = std::vector<GraphNode>;

struct Stream {
  std::mutex mutex;
  WorkQueue::Ticket lastWork = 0;
  std::shared_ptr<Graph> capture;
};

struct Event {
  bool timed = true;
  std::atomic<WorkQueue::Ticket> ticket = 0;
  /// The epoch until it is recorded.
  std::atomic<std::chrono::steady_clock::time_point> time{};
};

struct PhysicalMemory {
  std::shared_ptr<std::byte> bytes;
  std::size_t size = 0;
};

class Device {
public:
  static Device &instance();

  /// The null, legacy and per-thread streams are all one.
  std::shared_ptr<Stream> stream(cuda::Stream handle) const;
  /// Runs `work` after the stream's earlier work, and at once if there is none.
  void submit(cuda::Stream handle, const std::function<void()> &work);
  void submit(cuda::Stream handle, Launch launch);
  void wait(WorkQueue::Ticket ticket);
  void waitForAll() { wait(queue.lastTicket()); }

  /// Throws the sticky error, if there is one.
  void checkHealthy() const { check(error_ == Result::Success, error_); }
  std::shared_ptr<const Fault> fault() const;
  void clearFault();

  Machine machine;
  WorkQueue queue;
  Registry<LoadedModule> modules;
  Registry<Kernel> kernels;
  Registry<Stream> streams;
  Registry<Event> events;
  Registry<Graph> graphs, executableGraphs;
  Registry<const Image> arrays;
  Registry<const PhysicalMemory> physicalMemory;

private:
  void run(const Launch &launch);

  const std::shared_ptr<Stream> defaultStream_ = std::make_shared<Stream>();
  std::atomic<Result> error_ = Result::Success;
  mutable std::mutex faultMutex_;
  std::shared_ptr<const Fault> fault_;
};

inline Device &device() { return Device::instance(); }

} // namespace clptx::sim
