#include "runtime/core/batch/Batcher.h"

#include "runtime/core/queue/Event.h"

#include <algorithm>
#include <cstdlib>

namespace clptx::core {

Batching batchingFromEnvironment() {
  const char *variable = std::getenv("CLPTX_BATCH");
  const std::string value = variable && *variable ? variable : "on";
  if (value != "on" && value != "off" && value != "eager")
    throw Error(Code::InvalidArgument, "CLPTX_BATCH is '" + value + "': expected on, off or eager");
  return value == "on" ? Batching::On : value == "off" ? Batching::Off : Batching::Eager;
}

bool Batcher::flush() {
  const std::size_t size = batch_.size();
  std::size_t first = 0, runs = 0;
  try {
    // A time is exact only if its event is recorded in place, so no graph reaches past one.
    for (const Mark &mark : marks_) {
      if (const auto event = mark.event.lock(); event && event->isTimed() && mark.position > first) {
        submit(first, mark.position);
        first = mark.position;
        ++runs;
      }
    }
    submit(first, size);
  } catch (...) {
    for (const Mark &mark : std::span(marks_).subspan(nextMark_))
      if (const auto event = mark.event.lock(); event && !mark.isStart)
        event->noteNeverRecorded(std::current_exception());
    dropMarks();
    batch_.clear();
    throw;
  }
  marks_.erase(marks_.begin(), marks_.begin() + std::exchange(nextMark_, 0));
  for (Mark &mark : marks_)
    mark.position = 0;
  batch_.clear();
  return runs > 2 && 2 * runs > size;
}

void Batcher::submit(std::size_t first, std::size_t end) {
  const bool isTimedLaunch =
      end == first + 1 && marksUpTo(first, /*withStarts=*/true).size() > marksUpTo(first, false).size();
  if (first != end && !isTimedLaunch) {
    record(marksUpTo(first, /*withStarts=*/true));
    if (graphs_.launch(batch_.steps().subspan(first, end - first), stream_)) {
      followsKernel_ = false;
      lastTimed_ = {};
      first = end;
    }
  }
  for (std::size_t index = first; index < end; ++index) {
    Batch::Step &step = batch_.steps()[index];
    start(index, step.shape, step.origin, step.parameters());
  }
  record(marksUpTo(end, /*withStarts=*/false));
}

std::span<const Batcher::Mark> Batcher::marksUpTo(std::size_t position, bool withStarts) const {
  const auto first = marks_.begin() + nextMark_;
  auto end = std::find_if(first, marks_.end(), [&](const Mark &mark) { return mark.position > position; });
  while (!withStarts && end != first && end[-1].isStart && end[-1].position == position)
    --end;
  return {first, end};
}

// They share the driver's events where they can.
void Batcher::record(std::span<const Mark> marks) {
  std::shared_ptr<DriverEvent> shared;
  for (const Mark &mark : marks) {
    const std::shared_ptr<Event> event = mark.event.lock();
    if (event && !mark.isStart && lastTimed_.start && event->records().start == lastTimed_.start) {
      event->noteRecorded(lastTimed_.end, /*isStart=*/false);
    } else if (event) {
      if (!shared || (event->isTimed() && !shared->isTimed())) {
        shared = std::make_shared<DriverEvent>(device_, event->isTimed());
        shared->record(stream_);
        ++recordCount_;
        followsKernel_ = false;
      }
      event->noteRecorded(shared, mark.isStart);
    }
    ++nextMark_;
  }
}

bool Batcher::startTimed(std::span<const Mark> starts, const cuda::KernelNode &kernel, cuda::Module module) {
  if (!isAlone_ || std::ranges::all_of(starts, [](const Mark &mark) { return mark.event.expired(); }))
    return false;
  Interval timed{std::make_shared<DriverEvent>(device_, true), std::make_shared<DriverEvent>(device_, true)};
  if (!timedGraphs_.launch(kernel, module, timed.start->handle(), timed.end->handle(), stream_))
    return false;
  for (const Mark &mark : starts)
    if (const std::shared_ptr<Event> event = mark.event.lock())
      event->noteRecorded(timed.start, /*isStart=*/true);
  nextMark_ += starts.size();
  ++recordCount_;
  followsKernel_ = false;
  lastTimed_ = std::move(timed);
  return true;
}

void Batcher::start(std::size_t position, const GridShape &shape, const GridOrigin &origin,
                    void **parameters) {
  const Driver &driver = device_.driver();
  const auto &[function, grid, block, sharedBytes] = shape;
  if (nextMark_ < marks_.size()) {
    record(marksUpTo(position, /*withStarts=*/false));
    const std::span<const Mark> starts = marksUpTo(position, /*withStarts=*/true);
    if (startTimed(starts, {function, grid, block, sharedBytes, parameters}, origin.module))
      return;
    record(starts);
  }
  lastTimed_ = {};
  cuda::Result result = cuda::Result::Success;
  if (isAlone_ && followsKernel_ && gainsByOverlap(device_, shape, origin)) {
    const cuda::LaunchConfiguration configuration{grid, block, sharedBytes, stream_, &cuda::overlappingLaunch,
                                                  1};
    result = driver.cuLaunchKernelEx(&configuration, function, parameters, nullptr);
  } else {
    result = driver.cuLaunchKernel(function, grid[0], grid[1], grid[2], block[0], block[1], block[2],
                                   sharedBytes, stream_, parameters, nullptr);
  }
  if (result != cuda::Result::Success) [[unlikely]]
    device_.fail(result,
                 "launch " + *origin.name + " with groups of " +
                     describeSize({block[0], block[1], block[2]}, block[2] > 1 ? 3 : 1 + (block[1] > 1)));
  followsKernel_ = true;
}

void Batcher::launchNow(const GridLaunch &launch) {
  start(0, launch.shape, launch.origin, const_cast<void **>(launch.parameters.data()));
  dropMarks();
}

void Batcher::prepareForOtherWork() {
  record(marksUpTo(0, /*withStarts=*/true));
  dropMarks();
  followsKernel_ = false;
  lastTimed_ = {};
}

void Batcher::dropMarks() {
  marks_.clear();
  nextMark_ = 0;
}

void Batcher::forget(cuda::Module module) {
  graphs_.forget(module);
  timedGraphs_.forget(module);
}

void Batcher::forgetGraphs() {
  graphs_.clear();
  timedGraphs_.clear();
}

} // namespace clptx::core
