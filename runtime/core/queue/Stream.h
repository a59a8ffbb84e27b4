// A CUDA stream. While the program enqueues briskly it gathers launches, which a thread of its own hands on
// if nothing else does. It remembers the latest, so that a fault can be traced to one of them.
#pragma once

#include "runtime/core/batch/Batcher.h"
#include "runtime/core/batch/Pace.h"
#include "runtime/core/queue/EventPool.h"
#include "runtime/core/queue/LaunchLog.h"

#include <condition_variable>

namespace clptx::core {

/// Use it inside a Device::Scope. One thread at a time submits commands; any may flush or wait.
class Stream : public std::enable_shared_from_this<Stream> {
public:
  /// Stands for the driver's stream in one call. A wait on another thread covers that call only once it is
  /// made.
  class Handle {
  public:
    explicit Handle(Stream &stream) : stream_(stream) {}
    Handle(const Handle &) = delete;
    ~Handle();

    operator cuda::Stream() const { return stream_.handle_; }

  private:
    Stream &stream_;
  };

  /// These need no scope.
  Stream(Device &device, Batching batching);
  /// `handle` stays its owner's.
  Stream(Device &device, cuda::Stream handle);
  Stream(const Stream &) = delete;
  ~Stream();

  /// These go around the calls that make up one command. `event` may be null.
  void beginCommand(const std::shared_ptr<Event> &event);
  void endCommand(const std::shared_ptr<Event> &event);
  /// In place of endCommand(), if the command failed.
  void abandonCommand() noexcept;
  /// The current command has many parts, which are worth gathering.
  void expectBurst();
  void launch(const GridLaunch &launch);
  /// Call it for each launch over more data than the cache holds. Returns whether that one should run its
  /// blocks backwards, to start with what the one before left there.
  bool turnAround(bool canGoBackwards) { return wentBackwards_ = canGoBackwards && !wentBackwards_; }
  /// Within a command, times the launches that `submit` makes. An event is null if they failed.
  Interval time(const std::function<void()> &submit);
  /// For one call that puts other work into the stream, behind all that was gathered.
  Handle handle();
  /// Call it if that work was kernels.
  void noteOtherKernels();
  /// For CUDA code, which may use the handle at any later time. Nothing is gathered from now on.
  cuda::Stream share();

  /// Whether a small transfer should go as a kernel, so that it can join the batch.
  bool wantsTransferKernels();
  /// Whether nothing that the host could observe is unfinished, and a wait is expected in a moment. A
  /// blocking write then need not wait; call noteEarlyWrite() after it.
  bool allowsEarlyWrite();
  void noteEarlyWrite();
  /// Waits, if such a write may not have landed.
  void settleEarlyWrites();

  /// A failure is kept for the next wait.
  void flush() noexcept;
  /// Call it after the host has waited for an event of this stream since `start`, of which
  /// the time until `flushed` went into submitting.
  void noteEventWait(std::uint64_t start, std::uint64_t flushed);
  bool isIdle();
  /// Whether its launches go into a graph, instead of running.
  bool isCapturing() const;
  /// `signal`, if given, is pinned memory that the last work sets to 1, sooner than the driver would tell.
  void wait(const std::atomic<std::uint32_t> *signal = nullptr);
  /// Like wait(), for a destructor.
  void settle() noexcept;
  /// An event after all the work so far, or null if that has finished. A stream that CUDA code may be
  /// capturing is not touched.
  std::shared_ptr<const DriverEvent> markUnfinishedWork() noexcept;

  /// In a stream that CUDA code uses too, launches on that code's own memory are left unmarked, which makes
  /// them cheaper. Call this before releasing a program, or the stream.
  void markAllLaunches() noexcept;

  /// Call it before the module is unloaded.
  void forget(cuda::Module module);
  /// Ends the stream's thread. It needs no scope.
  void stopGathering() noexcept;

  bool isShared() const { return isShared_; }
  bool isForeign() const { return !isOwned_; }
  LaunchLog &log() { return log_; }

private:
  bool isGathering() const;
  std::uint64_t noteTime();
  void flushLocked();
  void flushKeepingFailure() noexcept;
  void recordLastUse();
  bool queryIdle() const;
  void watch();

  Device &device_;
  cuda::Stream handle_;
  bool isOwned_;
  LaunchLog log_;
  bool wentBackwards_ = false;

  std::mutex mutex_;
  Batching batching_;
  Batcher batcher_;
  Pace pace_;
  std::size_t commandsSinceFlush_ = 0;
  /// Of a flush that had nobody to tell.
  std::exception_ptr failure_;
  /// How much was put into the stream, how much of that is known to be finished, and how much is that or an
  /// early write.
  std::uint64_t workCount_ = 0, finishedCount_ = 0, quietCount_ = 0;
  bool hasKernels_ = false, hasEarlyWrites_ = false;

  /// CUDA code may use the stream too. This is after our last command in it.
  std::atomic<bool> isShared_;
  std::shared_ptr<DriverEvent> lastUse_;
  bool usesOwnMemory_ = false, hasUnmarkedLaunches_ = false;

  std::atomic<std::uint64_t> lastCommandTime_{0};
  bool isWatched_ = false;
  std::condition_variable watchChanged_;
};

} // namespace clptx::core
