// A GPU or the simulator, and the state that all its users in the process share.
#pragma once

#include "runtime/core/Support.h"
#include "runtime/core/Threads.h"
#include "runtime/core/device/Selectors.h"

#include <clptx/device.hpp>

#include <atomic>
#include <mutex>
#include <set>

namespace clptx::core {

class EventPool;
class FaultReporter;
class PrintfMonitor;
class Releases;
class SpareMemory;
class Staging;
class Stream;
class SvmRegistry;
class TransferKernels;

struct DeviceProperties {
  std::string name;
  int computeCapability = 0;
  std::size_t totalMemory = 0;
  std::uint64_t multiprocessors = 0;
  /// How many the whole device runs at once.
  std::uint64_t residentThreads = 0;
  std::uint64_t maxThreads = 0;
  Size3 maxBlock{}, maxGrid{};
  /// With the opt-in, which the runtime makes.
  std::uint64_t maxSharedBytes = 0;
  /// Of the L2 cache.
  std::uint64_t cacheBytes = 0;
  bool hasVirtualMemory = false;
  bool hasConcurrentManagedMemory = false;
  /// A kernel may start while the one before it ends.
  bool overlapsLaunches = false;
  std::uint64_t maxOverlappingBlocks = 0;
  Capabilities capabilities;
};

/// Who else may see what a stream does. The more do, the less it may hold back.
struct Observers {
  /// How many allocations the host can read and write while a kernel runs. System SVM counts as one.
  std::atomic<int> hostReachesKernels{0};
  std::atomic<bool> hasSystemPointers{false};
  /// CUDA code knows the address of some memory.
  std::atomic<bool> hasExportedMemory{false};
  /// How many streams have kernels that nobody has waited for.
  std::atomic<int> busyStreams{0};
  /// See Stream::allowsEarlyWrite().
  std::atomic<int> streamsWithEarlyWrites{0};
  std::atomic<bool> forbidsEarlyWrites{false};
};

class Device {
public:
  /// Makes the device's context current, and keeps our calls from spoiling a capture that CUDA code has
  /// begun. The thread is left as it was.
  class Scope {
  public:
    explicit Scope(Device &device);
    Scope(const Scope &) = delete;
    ~Scope();

  private:
    const Driver &driver_;
    cuda::Context displaced_ = nullptr;
    bool isSwitched_ = false;
    cuda::CaptureMode captureMode_ = cuda::CaptureMode::Relaxed;
  };

  /// These devices last as long as the process, since making a context again would take most of a second.
  static Device &open(const DeviceName &name);
  /// The first of those that a selector names.
  static Device &open(std::string_view selector) { return open(devicesNamedBy(selector).front()); }

  Device(const Driver &driver, int ordinal);
  ~Device();
  /// For the end of the process, after which the driver must not be called from the background.
  void quieten() noexcept;

  const Driver &driver() const { return driver_; }
  cuda::Device handle() const { return handle_; }
  const DeviceProperties &properties() const { return properties_; }
  int attribute(cuda::DeviceAttribute attribute) const;
  std::size_t freeMemory();
  cuda::Context context();
  /// Lets copies from `peer` go straight from GPU to GPU, if the two can do that.
  void linkTo(Device &peer);

  /// Whether this process was forked from the one that started to use the device.
  bool isOrphaned() const;
  /// Throws if so. Call it before taking a lock, whose holder may not have come along.
  void checkProcess() const;
  bool hasFaulted() const { return hasFaulted_.load(std::memory_order_relaxed); }

  /// `action` completes "cannot ...".
  void check(cuda::Result result, const char *action) {
    if (result != cuda::Result::Success) [[unlikely]]
      fail(result, action);
  }
  [[noreturn]] void fail(cuda::Result result, const std::string &action);

  std::shared_ptr<Queue> defaultQueue();
  void addStream(const std::shared_ptr<Stream> &stream);
  std::vector<std::shared_ptr<Stream>> streams();
  /// Call it when CUDA code learns an address. What was gathered so far goes to the driver.
  void expectCudaCode();
  /// Waits for the early writes so far, and allows no more.
  void endEarlyWrites();

  /// Throws unless the device has system SVM.
  void expectSystemPointers();
  /// From now on, waits deliver printf's output.
  void expectPrinting() { prints_ = true; }
  bool prints() const { return prints_.load(std::memory_order_relaxed); }

  EventPool &events() { return *events_; }
  FaultReporter &faults() { return *faults_; }
  Observers &observers() { return observers_; }
  PrintfMonitor &printing() { return *printing_; }
  Releases &releases() { return *releases_; }
  TransferKernels &transferKernels() { return *transferKernels_; }
  SpareMemory &spareMemory() { return *spareMemory_; }
  Staging &staging() { return *staging_; }
  SvmRegistry &svm() { return *svm_; }
  SerialExecutor &callbacks() { return callbacks_; }

private:
  DeviceProperties queryProperties() const;

  const Driver &driver_;
  cuda::Device handle_ = 0;
  DeviceProperties properties_;
  std::atomic<cuda::Context> context_{nullptr};
  std::atomic<bool> prints_{false}, hasFaulted_{false};
  unsigned forksAtStart_ = 0;
  Observers observers_;

  std::mutex contextMutex_, queueMutex_, streamsMutex_;
  std::set<cuda::Context> peers_;
  std::weak_ptr<Queue> defaultQueue_;
  std::vector<std::weak_ptr<Stream>> streams_;

  std::unique_ptr<EventPool> events_;
  std::unique_ptr<FaultReporter> faults_;
  std::unique_ptr<PrintfMonitor> printing_;
  std::unique_ptr<Releases> releases_;
  std::unique_ptr<TransferKernels> transferKernels_;
  std::unique_ptr<SpareMemory> spareMemory_;
  std::unique_ptr<Staging> staging_;
  std::unique_ptr<SvmRegistry> svm_;
  SerialExecutor callbacks_;
};

} // namespace clptx::core
