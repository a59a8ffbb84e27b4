#include "runtime/core/device/Device.h"

#include "runtime/core/device/FaultReporter.h"
#include "runtime/core/device/PrintfMonitor.h"
#include "runtime/core/device/Releases.h"
#include "runtime/core/memory/SpareMemory.h"
#include "runtime/core/memory/Staging.h"
#include "runtime/core/memory/SvmRegistry.h"
#include "runtime/core/memory/TransferKernels.h"
#include "runtime/core/queue/EventPool.h"
#include "runtime/core/queue/Queue.h"
#include "runtime/core/queue/Stream.h"

#include <cstdlib>
#include <map>
#include <pthread.h>

namespace clptx::core {
namespace {

using cuda::Result;

std::atomic<unsigned> forkCount{0};

struct SharedDevices {
  std::mutex mutex;
  std::map<DeviceName, std::unique_ptr<Device>> all;
};

SharedDevices &sharedDevices() {
  static auto &devices = *new SharedDevices;
  return devices;
}

/// Call it after the driver has started, so that the driver's own exit handlers run after ours.
void watchProcess() {
  static std::once_flag once;
  std::call_once(once, [] { pthread_atfork(nullptr, nullptr, [] { ++forkCount; }); });
  std::atexit([] {
    for (const auto &[key, device] : sharedDevices().all)
      if (device)
        device->quieten();
  });
}

void checkQuery(const Driver &driver, Result result) {
  if (result != Result::Success)
    throw Error(Code::Driver, "cannot query the device: " + driver.describe(result),
                static_cast<int>(result));
}

} // namespace

Device &Device::open(const DeviceName &name) {
  const std::scoped_lock lock(sharedDevices().mutex);
  std::unique_ptr<Device> &device = sharedDevices().all[name];
  if (!device)
    device = std::make_unique<Device>(*name.driver, name.ordinal);
  return *device;
}

Device::Device(const Driver &driver, int ordinal)
    : driver_(driver), events_(std::make_unique<EventPool>(*this)),
      faults_(std::make_unique<FaultReporter>(*this)), printing_(std::make_unique<PrintfMonitor>(*this)),
      releases_(std::make_unique<Releases>(*this)),
      transferKernels_(std::make_unique<TransferKernels>(*this)),
      spareMemory_(std::make_unique<SpareMemory>(*this)), staging_(std::make_unique<Staging>(*this)),
      svm_(std::make_unique<SvmRegistry>()) {
  check(driver_.cuDeviceGet(&handle_, ordinal), "open the device");
  properties_ = queryProperties();
}

Device::~Device() {
  if (!context_)
    return;
  releases_->close();
  ignoringErrors([&] {
    const Scope scope(*this);
    spareMemory_.reset();
    transferKernels_.reset();
    printing_.reset();
    staging_.reset();
    events_.reset();
  });
  driver_.cuDevicePrimaryCtxRelease(handle_);
}

void Device::quieten() noexcept {
  if (!context_ || isOrphaned())
    return;
  for (const std::shared_ptr<Stream> &stream : streams())
    stream->stopGathering();
  staging_->close();
  releases_->close();
  faults_->printCount();
}

bool Device::isOrphaned() const {
  return context_ && forksAtStart_ != forkCount.load(std::memory_order_relaxed);
}

void Device::checkProcess() const {
  if (isOrphaned()) [[unlikely]]
    throw Error(Code::NoDevice, "this process was forked from one that had used " + properties_.name +
                                    ", so it cannot use it; fork before that, or start a new program");
}

int Device::attribute(cuda::DeviceAttribute attribute) const {
  int value = 0;
  checkQuery(driver_, driver_.cuDeviceGetAttribute(&value, attribute, handle_));
  return value;
}

DeviceProperties Device::queryProperties() const {
  using enum cuda::DeviceAttribute;
  const auto count = [&](cuda::DeviceAttribute which) {
    return static_cast<std::uint64_t>(attribute(which));
  };

  DeviceProperties device;
  char name[256] = {};
  checkQuery(driver_, driver_.cuDeviceGetName(name, sizeof name - 1, handle_));
  checkQuery(driver_, driver_.cuDeviceTotalMem(&device.totalMemory, handle_));
  device.name = name;
  device.computeCapability = attribute(ComputeCapabilityMajor) * 10 + attribute(ComputeCapabilityMinor);
  device.multiprocessors = count(MultiprocessorCount);
  device.residentThreads = device.multiprocessors * count(MaxThreadsPerMultiprocessor);
  device.maxThreads = count(MaxThreadsPerBlock);
  device.maxBlock = {count(MaxBlockDimX), count(MaxBlockDimY), count(MaxBlockDimZ)};
  device.maxGrid = {count(MaxGridDimX), count(MaxGridDimY), count(MaxGridDimZ)};
  device.maxSharedBytes = std::max(count(MaxSharedMemoryPerBlock), count(MaxSharedMemoryPerBlockOptin));
  device.cacheBytes = count(L2CacheSize);
  device.hasVirtualMemory = count(VirtualMemoryManagementSupported) && driver_.cuMemAddressReserve;
  device.hasConcurrentManagedMemory = count(ManagedMemory) && count(ConcurrentManagedAccess);
  device.overlapsLaunches = device.computeCapability >= 90 && batchingFromEnvironment() != Batching::Off;
  device.maxOverlappingBlocks = 4 * device.multiprocessors;
  // Pinned host memory has one address on both sides, so it can always serve as SVM.
  device.capabilities = {.coarseSvm = true,
                         .fineSvm = true,
                         .svmAtomics = count(HostNativeAtomicSupported) != 0,
                         .systemSvm = count(PageableMemoryAccess) != 0};
  return device;
}

cuda::Context Device::context() {
  if (const cuda::Context context = context_.load(std::memory_order_acquire)) [[likely]]
    return context;
  const std::scoped_lock lock(contextMutex_);
  if (!context_) {
    cuda::Context context = nullptr;
    if (const Result result = driver_.cuDevicePrimaryCtxRetain(&context, handle_); result != Result::Success)
      throw Error(result == Result::OutOfMemory ? Code::OutOfMemory : Code::Driver,
                  "cannot start using " + properties_.name + ": " + driver_.describe(result),
                  static_cast<int>(result));
    watchProcess();
    forksAtStart_ = forkCount;
    context_ = context;
  }
  return context_;
}

Device::Scope::Scope(Device &device) : driver_(device.driver_) {
  device.checkProcess();
  const cuda::Context wanted = device.context();
  isSwitched_ = driver_.cuCtxGetCurrent(&displaced_) != Result::Success || displaced_ != wanted;
  if (isSwitched_)
    device.check(driver_.cuCtxSetCurrent(wanted), "select the device");
  driver_.cuThreadExchangeStreamCaptureMode(&captureMode_);
}

Device::Scope::~Scope() {
  if (captureMode_ != cuda::CaptureMode::Relaxed)
    driver_.cuThreadExchangeStreamCaptureMode(&captureMode_);
  if (isSwitched_)
    driver_.cuCtxSetCurrent(displaced_);
}

void Device::linkTo(Device &peer) {
  const Scope scope(*this);
  const cuda::Context other = peer.context();
  // It fails where there is no link, and the driver's copies then go through the host.
  if (const std::scoped_lock lock(contextMutex_); peers_.insert(other).second && other != context_)
    driver_.cuCtxEnablePeerAccess(other, 0);
}

std::size_t Device::freeMemory() {
  const Scope scope(*this);
  releases_->finish();
  std::size_t free = 0, total = 0;
  check(driver_.cuMemGetInfo(&free, &total), "query the free memory");
  return free + spareMemory_->bytes();
}

void Device::fail(Result result, const std::string &action) {
  if (isFault(result)) {
    hasFaulted_ = true;
    throw Error(Code::KernelFault, faults_->describe(result), static_cast<int>(result));
  }
  throw Error(result == Result::OutOfMemory ? Code::OutOfMemory : Code::Driver,
              "cannot " + action + ": " + driver_.describe(result), static_cast<int>(result));
}

std::shared_ptr<Queue> Device::defaultQueue() {
  const std::scoped_lock lock(queueMutex_);
  std::shared_ptr<Queue> queue = defaultQueue_.lock();
  if (!queue)
    defaultQueue_ = queue = Queue::create(*this);
  return queue;
}

void Device::addStream(const std::shared_ptr<Stream> &stream) {
  const std::scoped_lock lock(streamsMutex_);
  std::erase_if(streams_, [](const std::weak_ptr<Stream> &known) { return known.expired(); });
  streams_.push_back(stream);
}

std::vector<std::shared_ptr<Stream>> Device::streams() {
  std::vector<std::shared_ptr<Stream>> alive;
  const std::scoped_lock lock(streamsMutex_);
  for (const std::weak_ptr<Stream> &known : streams_)
    if (std::shared_ptr<Stream> stream = known.lock())
      alive.push_back(std::move(stream));
  return alive;
}

void Device::expectCudaCode() {
  const Scope scope(*this);
  observers_.hasExportedMemory = true;
  endEarlyWrites();
  for (const std::shared_ptr<Stream> &stream : streams())
    stream->flush();
}

void Device::endEarlyWrites() {
  observers_.forbidsEarlyWrites = true;
  for (const std::shared_ptr<Stream> &stream : streams())
    stream->settleEarlyWrites();
}

void Device::expectSystemPointers() {
  if (!properties_.capabilities.systemSvm)
    throw Error(Code::Unsupported,
                properties_.name + " has no system SVM: kernels cannot reach ordinary host memory");
  observers_.hostReachesKernels += !observers_.hasSystemPointers.exchange(true);
  driver_.allowSystemMemory();
}

} // namespace clptx::core
