// The state of one command, or of something that the host will do.
#pragma once

#include "runtime/core/queue/EventPool.h"

#include <condition_variable>
#include <exception>
#include <optional>

namespace clptx::core {

class Event : public std::enable_shared_from_this<Event> {
public:
  enum class State { Held, Submitted, Complete, Failed };
  enum class Timing { None, End, StartAndEnd };

  /// On the clock of nowInNanoseconds().
  struct Profile {
    std::uint64_t queued, submitted, started, ended;
  };

  /// An event that the host completes.
  Event() = default;
  /// The event of a command.
  Event(Device &device, Timing timing);

  bool isTimed() const { return timing_ != Timing::None; }
  bool timesItsStart() const { return timing_ == Timing::StartAndEnd; }

  // The queue calls these around the command.
  void beforeSubmission();
  void afterSubmission(std::shared_ptr<Stream> stream);
  // The stream calls one of these when it gives the command to the driver, which may be later.
  void noteRecorded(std::shared_ptr<const DriverEvent> record, bool isStart);
  void noteNeverRecorded(std::exception_ptr failure);
  const Interval &records() const { return records_; }

  /// These do nothing to an event that is no longer held.
  void complete() { release(State::Complete, nullptr); }
  void fail(std::exception_ptr failure) { release(State::Failed, std::move(failure)); }

  bool isHeld() const { return state_ == State::Held; }
  void waitUntilReleased();
  /// Calls `action` once the event is no longer held, on the thread that releases it. It must not block.
  void whenReleased(std::function<void()> action);

  /// Whether a stream of `device` can take over the waiting from the host. Not if the event has failed.
  bool isReadyFor(const Device &device) const;
  void waitUntilReadyFor(const Device &device);
  /// Makes `stream` wait, if need be, and says whether it did. Throws if the event has failed.
  bool orderBefore(Stream &stream);

  State poll();
  /// Throws if the event has failed.
  void wait();
  /// Calls `callback` once, when the event has completed or failed, perhaps on another thread.
  void whenFinished(std::function<void(State)> callback);

  double secondsSince(Event &start);
  /// Needs a complete event with Timing::StartAndEnd.
  Profile profile();

private:
  void release(State state, std::exception_ptr failure);
  void finish(State state, std::exception_ptr failure);
  /// Has the stream give the command to the driver. Needs a Device::Scope.
  const DriverEvent &recordedEnd();
  void dispatch(std::function<void(State)> callback);

  Device *device_ = nullptr;
  Timing timing_ = Timing::None;
  std::shared_ptr<Stream> stream_;
  /// The next two may be read once this is set.
  std::atomic<bool> isOutOfBatch_{false};
  Interval records_;
  std::exception_ptr batchFailure_;
  std::uint64_t queuedTime_ = 0, submittedTime_ = 0;

  std::atomic<State> state_{State::Held};
  std::mutex mutex_;
  std::condition_variable released_;
  std::exception_ptr failure_;
  std::vector<std::function<void()>> actions_;
  std::optional<Profile> profile_;
};

} // namespace clptx::core
