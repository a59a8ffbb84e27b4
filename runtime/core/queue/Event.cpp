#include "runtime/core/queue/Event.h"

#include "runtime/core/queue/Stream.h"

#include <algorithm>
#include <cmath>

namespace clptx::core {

Event::Event(Device &device, Timing timing)
    : device_(&device), timing_(timing), queuedTime_(timing == Timing::StartAndEnd ? nowInNanoseconds() : 0) {
}

void Event::beforeSubmission() {
  if (timesItsStart())
    submittedTime_ = nowInNanoseconds();
}

void Event::afterSubmission(std::shared_ptr<Stream> stream) {
  stream_ = std::move(stream);
  release(State::Submitted, nullptr);
}

void Event::noteRecorded(std::shared_ptr<const DriverEvent> record, bool isStart) {
  (isStart ? records_.start : records_.end) = std::move(record);
  isOutOfBatch_ = !isStart;
}

void Event::noteNeverRecorded(std::exception_ptr failure) {
  batchFailure_ = std::move(failure);
  isOutOfBatch_ = true;
}

const DriverEvent &Event::recordedEnd() {
  if (!isOutOfBatch_)
    stream_->flush();
  if (batchFailure_)
    std::rethrow_exception(batchFailure_);
  return *records_.end;
}

void Event::release(State state, std::exception_ptr failure) {
  std::vector<std::function<void()>> actions;
  {
    const std::scoped_lock lock(mutex_);
    if (state_ != State::Held)
      return;
    failure_ = std::move(failure);
    state_ = state;
    actions.swap(actions_);
  }
  released_.notify_all();
  for (const auto &action : actions)
    action();
}

void Event::whenReleased(std::function<void()> action) {
  if (const std::scoped_lock lock(mutex_); state_ == State::Held) {
    actions_.push_back(std::move(action));
    return;
  }
  action();
}

void Event::finish(State state, std::exception_ptr failure) {
  const std::scoped_lock lock(mutex_);
  if (state_ != State::Submitted)
    return;
  failure_ = std::move(failure);
  state_ = state;
}

bool Event::isReadyFor(const Device &device) const {
  const State state = state_;
  return state == State::Submitted ? device_ == &device : state == State::Complete;
}

void Event::waitUntilReleased() {
  if (device_)
    device_->checkProcess();
  if (state_ != State::Held)
    return;
  std::unique_lock lock(mutex_);
  released_.wait(lock, [&] { return state_ != State::Held; });
}

void Event::waitUntilReadyFor(const Device &device) {
  waitUntilReleased();
  if (!isReadyFor(device))
    wait();
}

bool Event::orderBefore(Stream &stream) {
  const State state = state_;
  if (state == State::Failed)
    std::rethrow_exception(failure_);
  if (state != State::Submitted || &stream == stream_.get())
    return false;
  const cuda::Event end = recordedEnd().handle();
  device_->check(device_->driver().cuStreamWaitEvent(stream.handle(), end, 0), "order two queues");
  return true;
}

Event::State Event::poll() {
  if (device_)
    device_->checkProcess();
  if (state_ == State::Submitted) {
    try {
      const Device::Scope scope(*device_);
      if (recordedEnd().isComplete())
        finish(State::Complete, nullptr);
    } catch (const Error &) {
      finish(State::Failed, std::current_exception());
    }
  }
  return state_;
}

void Event::wait() {
  waitUntilReleased();
  if (state_ == State::Submitted) {
    try {
      const Device::Scope scope(*device_);
      const std::uint64_t start = nowInNanoseconds();
      const DriverEvent &end = recordedEnd();
      const std::uint64_t flushed = nowInNanoseconds();
      end.wait();
      stream_->noteEventWait(start, flushed);
      finish(State::Complete, nullptr);
    } catch (const Error &) {
      finish(State::Failed, std::current_exception());
    }
  }
  if (state_ == State::Failed)
    std::rethrow_exception(failure_);
}

void Event::whenFinished(std::function<void(State)> callback) {
  if (isHeld())
    whenReleased([this, callback = std::move(callback)] { dispatch(callback); });
  else if (const State state = poll(); state != State::Submitted)
    callback(state);
  else
    dispatch(std::move(callback));
}

void Event::dispatch(std::function<void(State)> callback) {
  if (!device_) {
    callback(state_);
    return;
  }
  // What has been submitted finishes without the host's help, so one thread can wait for all of it in turn.
  device_->callbacks().post([self = shared_from_this(), callback = std::move(callback)] {
    ignoringErrors([&] { self->wait(); });
    callback(self->state_);
  });
}

double Event::secondsSince(Event &start) {
  if (timing_ == Timing::None || start.timing_ == Timing::None || device_ != start.device_)
    throw Error(Code::InvalidArgument, "only events that queues of one device marked can be timed");
  start.wait();
  wait();
  const Device::Scope scope(*device_);
  return records_.end->secondsSince(*start.records_.end);
}

Event::Profile Event::profile() {
  const std::scoped_lock lock(mutex_);
  if (!profile_) {
    const Device::Scope scope(*device_);
    const std::uint64_t started = std::max(submittedTime_, device_->events().hostTimeOf(*records_.start));
    const auto duration = static_cast<std::uint64_t>(
        std::llround(std::max(0.0, records_.end->secondsSince(*records_.start)) * 1e9));
    profile_ = Profile{queuedTime_, submittedTime_, started, started + duration};
  }
  return *profile_;
}

} // namespace clptx::core
