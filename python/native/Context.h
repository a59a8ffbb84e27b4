// A device, with the streams that Python's launches run on and the order between them.
#pragma once

#include <clptx/clptx.hpp>
#include <nanobind/nanobind.h>

#include <array>
#include <deque>
#include <mutex>
#include <unordered_map>

namespace clptx::python {

namespace nb = nanobind;

/// CUDA's legacy default stream, as DLPack numbers it.
inline constexpr std::uintptr_t defaultStreamHandle = 1;

struct Stream {
  /// The Python object that keeps the CUDA stream alive, if there is one.
  nb::object owner;
  Queue queue;
};

/// Made once for each device, and never destroyed. Its functions need the GIL.
class Context {
public:
  /// `gpuIndex` is negative for the simulator.
  Context(const std::string &selector, int gpuIndex);

  const Device &device() const { return device_; }
  int gpuIndex() const { return gpuIndex_; }

  /// The runtime's default queue.
  const std::shared_ptr<Stream> &ownStream() const { return own_; }
  std::shared_ptr<Stream> foreignStream(std::uintptr_t handle, nb::handle owner = {});

  /// Another library's memory. Programs pass the same arrays again and again, so the latest are kept.
  std::shared_ptr<const Buffer<std::byte>> wrap(std::uint64_t address, std::size_t bytes);

  /// Releases the GIL meanwhile. If `isOrdered`, the launch follows the last ordered one, whatever its
  /// stream, and wait() covers it. That is how clptx's own arrays and images are kept in order.
  void launch(const std::shared_ptr<Stream> &stream, bool isOrdered, const Kernel &kernel, const Range &range,
              std::span<const Argument> arguments);
  /// Has a foreign stream follow the ordered launches so far.
  void orderBefore(std::uintptr_t handle);
  /// Waits for the ordered launches, without the GIL. Ctrl-C ends the wait.
  void wait();

  /// For an array whose library cannot know that `stream` still uses it.
  void keepUntilDone(const Stream &stream, nb::object array);
  /// Destroys a handle of the runtime, which may have to wait for the device.
  void release(std::shared_ptr<void> handle);

private:
  struct Wrapped {
    std::uint64_t address = 0;
    std::shared_ptr<const Buffer<std::byte>> buffer;
  };

  void dropFinishedArrays();

  Device device_;
  int gpuIndex_;
  std::shared_ptr<Stream> own_;
  std::unordered_map<std::uintptr_t, std::shared_ptr<Stream>> foreign_;
  std::deque<std::pair<Event, nb::object>> kept_;
  std::array<Wrapped, 61> wrapped_;
  /// After Ctrl-C a kernel may never end, so handles are parked here until a wait has succeeded.
  bool wasInterrupted_ = false;
  std::vector<std::shared_ptr<void>> parked_;

  /// Guards the two below. Taken only without the GIL.
  std::mutex orderMutex_;
  /// Null if all ordered launches are known to be done.
  std::shared_ptr<Stream> last_;
  std::uint64_t orderedLaunches_ = 0;
};

/// A handle of the runtime that its context destroys.
template <class Handle> class Owned {
public:
  Owned(Context &context, Handle handle)
      : context_(context), handle_(std::make_shared<Handle>(std::move(handle))) {}
  Owned(const Owned &) = delete;
  ~Owned() { context_.release(std::move(handle_)); }

  Context &context() const { return context_; }
  const Handle &handle() const { return *handle_; }

private:
  Context &context_;
  std::shared_ptr<Handle> handle_;
};

template <class Action> decltype(auto) withoutGil(const Action &action) {
  const nb::gil_scoped_release released;
  return action();
}

} // namespace clptx::python
