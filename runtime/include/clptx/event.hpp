#pragma once

#include <clptx/detail.hpp>
#include <clptx/error.hpp>

#include <memory>

namespace clptx {

/// A reference to a point in a queue, made by Queue::mark(). Copying it is cheap.
class CLPTX_API Event {
public:
  bool isComplete() const;
  void wait() const;
  /// The time on the device from `start` to this event. Waits for both.
  double secondsSince(const Event &start) const;

private:
  friend struct detail::Internals;
  friend class HostEvent;
  Event() = default;

  std::shared_ptr<core::Event> event_;
};

/// An event that the host completes, so that a queue can wait for the host.
class CLPTX_API HostEvent : public Event {
public:
  HostEvent();
  HostEvent(HostEvent &&) noexcept = default;
  /// Completes it, so that no queue waits for ever.
  ~HostEvent();

  void complete() const;
};

} // namespace clptx
