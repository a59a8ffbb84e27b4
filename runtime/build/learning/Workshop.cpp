#include "runtime/build/learning/Workshop.h"

#include "runtime/build/CompileCache.h"
#include "runtime/build/learning/Backlog.h"
#include "runtime/build/learning/Habits.h"
#include "runtime/build/learning/Seat.h"

#include <algorithm>
#include <shared_mutex>

namespace clptx::core {
namespace {

struct Opening {
  /// Held while the driver or the cache is used.
  std::shared_mutex mutex;
  std::atomic<bool> isClosed{false};
};

Opening &opening() {
  static Opening &state = *new Opening;
  return state;
}

CompileCache cacheFor(const std::string &identity, const Wish &wish) {
  return CompileCache({"variants", identity, serialize(wish)});
}

Job::Product productOf(Device &device, CompileResult assembled) {
  return {std::make_shared<Program>(device, assembled.manifest, "<variants>"),
          {std::move(assembled.outputs.front()), std::move(assembled.overlappingEntries)}};
}

} // namespace

void Job::wait() {
  std::unique_lock lock(mutex_);
  done_.wait(lock, [&] { return isDone(); });
}

void Job::waitUntil(std::chrono::steady_clock::time_point deadline) {
  std::unique_lock lock(mutex_);
  done_.wait_until(lock, deadline, [&] { return isDone(); });
}

Workshop::Workshop(Device &device, CompileRequest request, std::string identity)
    : order_(std::make_shared<Order>(Order{device, std::move(request), std::move(identity)})) {}

CompileRequest Workshop::Order::requestFor(const Wish &wish) const {
  CompileRequest whole = request;
  whole.wish = wish;
  if (device.properties().overlapsLaunches && !isForLargeRanges(wish))
    whole.maxOverlappingBlocks = device.properties().maxOverlappingBlocks;
  whole.assemblerVersion = device.driver().assemblerVersion();
  return whole;
}

void Workshop::fulfil(const Order &order, const Wish &wish, Job &job) {
  const CompileCache cache = cacheFor(order.identity, wish);
  if (std::optional<CompileResult> cached = cache.find(); cached && !cached->outputs.empty()) {
    job.product_ = productOf(order.device, std::move(*cached));
    return;
  }

  const CompileRequest request = order.requestFor(wish);
  std::optional<CompileResult> drafted = backlog::take(request);
  // A launch waits for a fallback, so that does not queue.
  std::optional<Seat> seat;
  if (wish.isRegular)
    seat.emplace();
  if (job.interruption_.isTriggered())
    return;
  CompileResult result = drafted ? std::move(*drafted) : compileUncached(request, job.interruption_);
  job.log_ = result.log;
  const std::shared_lock isOpen(opening().mutex);
  // A program's own exit handlers may still launch.
  if (result.status != CompileResult::Status::Success || (opening().isClosed && wish.isRegular))
    return;
  if (!result.isAssembled)
    result.outputs = {assemble(order.device, result.outputs.at(0))};
  cache.store(result);
  job.product_ = productOf(order.device, std::move(result));
}

std::shared_ptr<Job> Workshop::start(const Wish &wish) {
  auto job = std::make_shared<Job>();
  if (opening().isClosed && wish.isRegular)
    job->interruption_.trigger();
  runInBackground([order = order_, wish, job] {
    try {
      fulfil(*order, wish, *job);
    } catch (const std::exception &error) {
      job->log_ += error.what();
    }
    const std::scoped_lock lock(job->mutex_);
    job->isDone_.store(true, std::memory_order_release);
    job->done_.notify_all();
  });
  const std::scoped_lock lock(mutex_);
  std::erase_if(jobs_, [](const std::shared_ptr<Job> &earlier) { return earlier->isDone(); });
  return jobs_.emplace_back(std::move(job));
}

void Workshop::expectInNextRun(const Wish &wish) const {
  if (wish.isRegular && !cacheFor(order_->identity, wish).hasEntry())
    backlog::leaveForNextRun(order_->requestFor(wish));
}

void Workshop::interrupt() {
  // In a forked child, the compilers are the parent's.
  if (order_->device.isOrphaned())
    return;
  const std::scoped_lock lock(mutex_);
  for (const std::shared_ptr<Job> &job : jobs_)
    job->interruption_.trigger();
}

void Workshop::closeAll() {
  opening().isClosed = true;
  const std::unique_lock waitForUsers(opening().mutex);
}

} // namespace clptx::core
