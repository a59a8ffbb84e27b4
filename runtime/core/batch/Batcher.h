// Gives a stream's launches to the driver: at once, or gathered and then together. Its owner does the
// locking.
#pragma once

#include "runtime/core/batch/GraphCache.h"
#include "runtime/core/batch/TimedGraphs.h"
#include "runtime/core/queue/EventPool.h"

namespace clptx::core {

class Event;

/// From CLPTX_BATCH. Eager is for tests: it gathers whatever may be, and makes a graph of every batch.
enum class Batching { Off, On, Eager };
Batching batchingFromEnvironment();

/// Use it inside a Device::Scope.
class Batcher {
public:
  Batcher(Device &device, cuda::Stream stream, Batching batching)
      : device_(device), stream_(stream), isAlone_(batching != Batching::Off),
        graphs_(device, batching == Batching::Eager), timedGraphs_(device) {}

  bool isEmpty() const { return batch_.isEmpty(); }
  bool isFull() const { return batch_.size() == Batch::capacity; }

  std::uint64_t recordCount() const { return recordCount_; }

  /// Notes where an event's command starts or ends. It costs nothing if the event is gone by the next flush.
  void markStart(const std::shared_ptr<Event> &event) { marks_.push_back({event, batch_.size(), true}); }
  void markEnd(const std::shared_ptr<Event> &event) { marks_.push_back({event, batch_.size(), false}); }
  void gather(const GridLaunch &launch) { batch_.add(launch); }

  /// Leaves the start of a command that is still to come, which would otherwise count the delay. If it
  /// throws, the rest of the batch is dropped and its events fail. Returns whether timed events broke the
  /// batch up.
  bool flush();
  /// After flush(), for the work that goes into the stream next.
  void launchNow(const GridLaunch &launch);
  void prepareForOtherWork();

  /// For a stream that CUDA code uses too.
  void share() { isAlone_ = false; }
  /// Call it before the module is unloaded.
  void forget(cuda::Module module);
  void forgetGraphs();

private:
  struct Mark {
    std::weak_ptr<Event> event;
    /// How many steps come before it.
    std::size_t position;
    bool isStart;
  };

  void submit(std::size_t first, std::size_t end);
  /// The marks that are due before that step. The starts of the commands that it belongs to come last.
  std::span<const Mark> marksUpTo(std::size_t position, bool withStarts) const;
  void record(std::span<const Mark> marks);
  void start(std::size_t position, const GridShape &shape, const GridOrigin &origin, void **parameters);
  bool startTimed(std::span<const Mark> starts, const cuda::KernelNode &kernel, cuda::Module module);
  void dropMarks();

  Device &device_;
  cuda::Stream stream_;
  /// Otherwise every launch is a plain one.
  bool isAlone_;
  bool followsKernel_ = false;
  /// Around the last work in the stream, if that was a timed launch.
  Interval lastTimed_;
  Batch batch_;
  std::vector<Mark> marks_;
  /// Those before it have been recorded.
  std::size_t nextMark_ = 0;
  std::uint64_t recordCount_ = 0;
  GraphCache graphs_;
  TimedGraphs timedGraphs_;
};

} // namespace clptx::core
