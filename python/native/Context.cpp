#include "Context.h"

#include <chrono>
#include <optional>
#include <thread>

namespace clptx::python {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// Gives up after a moment, so that signals can be handled. The pauses grow with the wait, and add at most a
/// sixteenth to it.
bool pollForAMoment(const Event &event, Clock::time_point waitingSince) {
  for (const Clock::time_point end = Clock::now() + 20ms; !event.isComplete();) {
    const Clock::time_point now = Clock::now();
    if (now > end)
      return false;
    if (now - waitingSince < 1ms)
      std::this_thread::yield();
    else
      std::this_thread::sleep_for(std::min<Clock::duration>((now - waitingSince) / 16, 2ms));
  }
  return true;
}

} // namespace

Context::Context(const std::string &selector, int gpuIndex)
    : device_(withoutGil([&] { return Device(selector); })), gpuIndex_(gpuIndex),
      own_(std::make_shared<Stream>(nb::object(), device_.queue())) {}

std::shared_ptr<Stream> Context::foreignStream(std::uintptr_t handle, nb::handle owner) {
  constexpr std::size_t streamsKept = 256;
  if (const auto known = foreign_.find(handle); known != foreign_.end())
    return known->second;
  if (foreign_.size() >= streamsKept)
    std::erase_if(foreign_, [](const auto &entry) { return entry.second.use_count() == 1; });
  return foreign_[handle] = std::make_shared<Stream>(
             nb::borrow(owner), device_.wrapStream(reinterpret_cast<CUstream_st *>(handle)));
}

std::shared_ptr<const Buffer<std::byte>> Context::wrap(std::uint64_t address, std::size_t bytes) {
  Wrapped &known = wrapped_[address % wrapped_.size()];
  if (!known.buffer || known.address != address || known.buffer->size() != bytes)
    known = {address, std::make_shared<const Buffer<std::byte>>(device_.wrap<std::byte>(address, bytes))};
  return known.buffer;
}

void Context::launch(const std::shared_ptr<Stream> &stream, bool isOrdered, const Kernel &kernel,
                     const Range &range, std::span<const Argument> arguments) {
  const nb::gil_scoped_release released;
  if (!isOrdered)
    return stream->queue.launch(kernel, range, arguments);
  const std::scoped_lock lock(orderMutex_);
  if (last_ != stream) {
    if (last_)
      stream->queue.waitFor(last_->queue.mark());
    last_ = stream;
  }
  ++orderedLaunches_;
  stream->queue.launch(kernel, range, arguments);
}

void Context::orderBefore(std::uintptr_t handle) {
  const nb::gil_scoped_release released;
  const std::scoped_lock lock(orderMutex_);
  // Nothing keeps this stream alive, so its queue is not kept either.
  if (last_)
    device_.wrapStream(reinterpret_cast<CUstream_st *>(handle)).waitFor(last_->queue.mark());
}

void Context::wait() {
  std::uint64_t launches = 0;
  const std::optional<Event> end = withoutGil([&] {
    const std::scoped_lock lock(orderMutex_);
    launches = orderedLaunches_;
    return last_ ? std::optional(last_->queue.mark()) : std::nullopt;
  });
  if (!end)
    return;
  for (const Clock::time_point start = Clock::now();
       !withoutGil([&] { return pollForAMoment(*end, start); });) {
    if (PyErr_CheckSignals() != 0) {
      wasInterrupted_ = true;
      throw nb::python_error();
    }
  }

  wasInterrupted_ = false;
  std::vector<std::shared_ptr<void>> parked = std::exchange(parked_, {});
  withoutGil([&] {
    // This delivers printf's output.
    end->wait();
    parked.clear();
    const std::scoped_lock lock(orderMutex_);
    if (orderedLaunches_ == launches)
      last_ = nullptr;
  });
  dropFinishedArrays();
}

void Context::keepUntilDone(const Stream &stream, nb::object array) {
  dropFinishedArrays();
  kept_.emplace_back(stream.queue.mark(), std::move(array));
}

void Context::dropFinishedArrays() {
  while (!kept_.empty() && kept_.front().first.isComplete()) {
    // Dropping it runs Python code, so that comes after the queue is changed.
    const nb::object array = std::move(kept_.front().second);
    kept_.pop_front();
  }
}

void Context::release(std::shared_ptr<void> handle) {
  if (wasInterrupted_)
    parked_.push_back(std::move(handle));
  else
    withoutGil([&] { handle = nullptr; });
}

} // namespace clptx::python
