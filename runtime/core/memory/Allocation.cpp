#include "runtime/core/memory/Allocation.h"

#include "runtime/core/memory/Pages.h"
#include "runtime/core/memory/SpareMemory.h"

#include <sys/mman.h>

namespace clptx::core {
namespace {

using cuda::Result;

constexpr std::size_t smallestPageBytes = 4096;
constexpr unsigned pinnedFlags = cuda::hostMemoryPortable | cuda::hostMemoryDeviceMap;

} // namespace

Allocation::Pointer Allocation::create(Device &device, std::size_t size, Memory memory) {
  auto allocation = std::make_shared<Allocation>(device, size);
  if (size == 0)
    return allocation;
  const Device::Scope scope(device);
  if (memory == Memory::PinnedInPlace)
    allocation->allocatePinnedInPlace();
  else
    allocation->allocateOnDevice();
  if (memory == Memory::Pinned)
    allocation->allocateMirror();
  return allocation;
}

// The user's pages are not pinned: that takes longer than several staged copies, and the driver refuses
// ranges that overlap.
Allocation::Pointer Allocation::mirroring(Device &device, std::size_t size, void *host) {
  Pointer allocation = create(device, size, Memory::Device);
  allocation->hostView_ = static_cast<std::byte *>(host);
  return allocation;
}

Allocation::Pointer Allocation::pinnedOnHost(Device &device, std::size_t size) {
  auto allocation = std::make_shared<Allocation>(device, size);
  allocation->allocateMirror();
  return allocation;
}

Allocation::Pointer Allocation::onHost(Device &device, std::size_t size, void *host) {
  auto allocation = std::make_shared<Allocation>(device, size);
  allocation->hostView_ = static_cast<std::byte *>(host);
  return allocation;
}

Allocation::Pointer Allocation::wrap(Device &device, std::size_t size, cuda::DevicePtr address) {
  auto allocation = std::make_shared<Allocation>(device, size);
  allocation->address_ = address;
  allocation->isBorrowed_ = true;
  return allocation;
}

Allocation::~Allocation() {
  std::vector<std::function<void()>> steps = destructorCallbacks.take();
  // Spare memory keeps track of the work in flight itself.
  if (isPlain_ && !hostView_ && steps.empty() && !isExported() && !device_.driver().checksAccesses()) {
    ignoringErrors([&] {
      const Device::Scope scope(device_);
      device_.spareMemory().add(address_, size_);
    });
    return;
  }
  steps.insert(steps.end(), undo_.begin(), undo_.end());
  if (!steps.empty())
    device_.releases().add([steps = std::move(steps), slab = std::move(slab_)] {
      for (auto step = steps.rbegin(); step != steps.rend(); ++step)
        (*step)();
    });
}

void Allocation::exportAddress() {
  // Nothing can have been enqueued yet for memory that was just wrapped.
  if (!isExported_.exchange(true) && !(isBorrowed_ && device_.observers().hasExportedMemory))
    device_.expectCudaCode();
}

void Allocation::checkAllocation(Result result, const char *where) {
  if (result == Result::Success)
    return;
  const std::string request = "allocate " + describeBytes(size_) + " " + where;
  const std::size_t total = device_.properties().totalMemory;
  if (result != Result::OutOfMemory && !(result == Result::InvalidValue && size_ > total))
    device_.fail(result, request);
  throw Error(Code::OutOfMemory,
              "out of memory: cannot " + request + "; " + device_.properties().name + " has " +
                  describeBytes(device_.freeMemory()) + " free of " + describeBytes(total),
              static_cast<int>(result));
}

void Allocation::allocateOnDevice() {
  SpareMemory &spare = device_.spareMemory();
  address_ = spare.take(size_);
  if (!address_)
    checkAllocation(spare.makingRoomFor([&] { return device_.driver().cuMemAlloc(&address_, size_); }),
                    "on the device");
  isPlain_ = true;
  undo_.emplace_back([&driver = device_.driver(), address = address_] { driver.cuMemFree(address); });
}

void Allocation::allocatePinned() {
  const Device::Scope scope(device_);
  void *host = nullptr;
  checkAllocation(device_.driver().cuMemHostAlloc(&host, size_, pinnedFlags), "of pinned host memory");
  hostView_ = static_cast<std::byte *>(host);
  undo_.emplace_back([&driver = device_.driver(), host] { driver.cuMemFreeHost(host); });
}

// The driver's own allocation is of small pages.
bool Allocation::pinLargePages() {
  const Driver &driver = device_.driver();
  if (size_ < largePageBytes || !driver.cuMemHostRegister)
    return false;
  const std::size_t size = roundUp(size_, largePageBytes);
  std::byte *pages = mapLargePages(size, -1);
  // The driver would fault them in while it holds a lock that loading a module needs.
  for (std::size_t offset = 0; offset < size; offset += smallestPageBytes)
    pages[offset] = {};
  const Device::Scope scope(device_);
  if (driver.cuMemHostRegister(pages, size, cuda::hostMemoryPortable) != Result::Success) {
    munmap(pages, size);
    return false;
  }
  hostView_ = pages;
  undo_.emplace_back([&driver, pages, size] {
    driver.cuMemHostUnregister(pages);
    munmap(pages, size);
  });
  return true;
}

void Allocation::allocateMirror() {
  if (!pinLargePages())
    allocatePinned();
}

void Allocation::allocatePinnedInPlace() {
  allocatePinned();
  device_.check(device_.driver().cuMemHostGetDevicePointer(&address_, hostView_, 0), "map pinned memory");
  shareWithHost();
}

void Allocation::shareWithHost() {
  isMirrored_ = false;
  undo_.emplace_back([&observers = device_.observers()] { --observers.hostReachesKernels; });
  ++device_.observers().hostReachesKernels;
}

std::byte *Allocation::hostView(std::size_t mappedBytes) {
  const std::scoped_lock lock(mutex_);
  if (hostView_ || size_ == 0)
    return hostView_;
  // Pinned pages copy fastest, but ordinary ones cost nothing until they are touched.
  if (mappedBytes >= size_ / 2)
    ignoringErrors([&] { allocateMirror(); });
  if (!hostView_) {
    hostView_ = mapPages(nullptr, size_, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1);
    undo_.emplace_back([pages = hostView_, size = size_] { munmap(pages, size); });
  }
  return hostView_;
}

} // namespace clptx::core
