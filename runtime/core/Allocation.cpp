#include "core/Allocation.h"

#include "core/SpareMemory.h"
#include "core/SvmRegistry.h"

#include <cerrno>
#include <cstring>
#include <sys/mman.h>
#include <unistd.h>

namespace clptx::core {
namespace {

using cuda::Result;

constexpr unsigned pinnedFlags = cuda::hostMemoryPortable | cuda::hostMemoryDeviceMap;
/// On the host and on a GPU, where it is the least that can be mapped at a chosen address.
constexpr std::size_t largePageBytes = std::size_t{2} << 20;

[[noreturn]] void failOnHost(std::size_t size) {
  throw Error(Code::OutOfMemory,
              "cannot allocate " + describeBytes(size) + " on the host: " + std::strerror(errno));
}

std::byte *mapPages(void *where, std::size_t size, int flags, int file) {
  void *pages = mmap(where, size, PROT_READ | PROT_WRITE, flags, file, 0);
  if (pages == MAP_FAILED)
    failOnHost(size);
  return static_cast<std::byte *>(pages);
}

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

Allocation::Pointer Allocation::wrap(Device &device, std::size_t size, cuda::DevicePtr address) {
  auto allocation = std::make_shared<Allocation>(device, size);
  allocation->address_ = address;
  return allocation;
}

Allocation::Pointer Allocation::createSvm(Device &device, std::size_t size, Sharing sharing,
                                          std::size_t alignment) {
  const DeviceProperties &properties = device.properties();
  if (sharing == Sharing::FineWithAtomics && !properties.capabilities.svmAtomics)
    throw Error(Code::Unsupported,
                properties.name + " has no SVM atomics: its link to the host does not carry them");

  auto allocation = std::make_shared<Allocation>(device, size);
  const Device::Scope scope(device);
  const bool isMirror = sharing == Sharing::Coarse && properties.hasVirtualMemory;
  // The simulator could not tell where one of a slab's allocations ends.
  if (isMirror && std::max(size, alignment) <= largePageBytes / 8 && !device.driver().isSimulator())
    allocation->carveFromSlab(alignment);
  else if (isMirror)
    allocation->allocateAtOneAddress();
  else if (properties.hasConcurrentManagedMemory)
    allocation->allocateManaged();
  else
    allocation->allocatePinnedInPlace();
  device.svm().add(allocation);
  allocation->undo_.emplace_back([&device, address = allocation->address_] { device.svm().remove(address); });
  return allocation;
}

Allocation::~Allocation() {
  const auto undoAll = [&] {
    for (; !undo_.empty(); undo_.pop_back())
      undo_.back()();
  };
  // Spare memory keeps track of the work in flight itself.
  if (mayBeReused_ && !hostView_ && callbacks_.empty())
    ignoringErrors([&] {
      const Device::Scope scope(device_);
      undoAll();
    });
  else if (address_ || !undo_.empty())
    device_.releaseWhenIdle(undoAll);
  for (; !callbacks_.empty(); callbacks_.pop_back())
    callbacks_.back()();
}

void Allocation::afterRelease(std::function<void()> callback) {
  const std::scoped_lock lock(mutex_);
  callbacks_.push_back(std::move(callback));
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
  // The simulator reports uses of released memory.
  mayBeReused_ = !device_.driver().isSimulator();
  undo_.emplace_back([this] {
    if (mayBeReused_)
      device_.spareMemory().add(address_, size_);
    else
      device_.driver().cuMemFree(address_);
  });
}

void Allocation::allocatePinned() {
  void *host = nullptr;
  checkAllocation(device_.driver().cuMemHostAlloc(&host, size_, pinnedFlags), "of pinned host memory");
  hostView_ = static_cast<std::byte *>(host);
  undo_.emplace_back([this] { device_.driver().cuMemFreeHost(hostView_); });
}

// This takes less than half as long as the driver's own allocation, which is of small pages.
bool Allocation::pinHugePages() {
  const Driver &driver = device_.driver();
  if (size_ < largePageBytes || !driver.cuMemHostRegister)
    return false;
  const std::size_t size = roundUp(size_, largePageBytes), reserved = size + largePageBytes;
  std::byte *pages = mapPages(nullptr, reserved, MAP_PRIVATE | MAP_ANONYMOUS, -1);
  auto *start =
      reinterpret_cast<std::byte *>(roundUp(reinterpret_cast<std::uintptr_t>(pages), largePageBytes));
  madvise(start, size, MADV_HUGEPAGE);
  // After a fork, a store could move the parent to pages that the device does not know.
  madvise(start, size, MADV_DONTFORK);
  if (driver.cuMemHostRegister(start, size, cuda::hostMemoryPortable) != Result::Success) {
    munmap(pages, reserved);
    return false;
  }
  hostView_ = start;
  undo_.emplace_back([&driver, start, pages, reserved] {
    driver.cuMemHostUnregister(start);
    munmap(pages, reserved);
  });
  return true;
}

void Allocation::allocateMirror() {
  if (!pinHugePages())
    allocatePinned();
}

void Allocation::allocatePinnedInPlace() {
  allocatePinned();
  device_.check(device_.driver().cuMemHostGetDevicePointer(&address_, hostView_, 0), "map pinned memory");
  isMirrored_ = false;
}

void Allocation::allocateManaged() {
  // The driver would accept more, and then thrash or hang.
  checkAllocation(size_ > device_.freeMemory()
                      ? Result::OutOfMemory
                      : device_.driver().cuMemAllocManaged(&address_, size_, cuda::memAttachGlobal),
                  "of shared virtual memory");
  undo_.emplace_back([this] { device_.driver().cuMemFree(address_); });
  hostView_ = reinterpret_cast<std::byte *>(address_);
  isMirrored_ = false;
  isManaged_ = true;
}

// Device memory and host memory at one address, copied on map and unmap: four times as fast as managed
// memory. The driver takes that address for the device's, so copies use a second, pinned view of the host's
// pages.
void Allocation::allocateAtOneAddress() {
  const Driver &driver = device_.driver();
  constexpr const char *where = "of shared virtual memory";
  cuda::AllocationProperties properties;
  properties.location.id = device_.handle();
  std::size_t granularity = 0;
  device_.check(driver.cuMemGetAllocationGranularity(&granularity, &properties, 0), "query the page size");
  checkAllocation(size_ > device_.properties().totalMemory ? Result::OutOfMemory : Result::Success, where);
  const std::size_t size = roundUp(size_, granularity), hostSize = roundUp(size_, sysconf(_SC_PAGESIZE));

  cuda::PhysicalMemory memory = 0;
  checkAllocation(
      device_.spareMemory().makingRoomFor([&] { return driver.cuMemCreate(&memory, size, &properties, 0); }),
      where);
  undo_.emplace_back([&driver, memory] { driver.cuMemRelease(memory); });
  checkAllocation(driver.cuMemAddressReserve(&address_, size, 0, 0, 0), where);
  undo_.emplace_back([&driver, this, size] { driver.cuMemAddressFree(address_, size); });
  checkAllocation(driver.cuMemMap(address_, size, 0, memory, 0), where);
  undo_.emplace_back([&driver, this, size] { driver.cuMemUnmap(address_, size); });
  const cuda::AccessDescriptor access{properties.location};
  checkAllocation(driver.cuMemSetAccess(address_, size, &access, 1), where);

  struct File {
    int descriptor = memfd_create("clptx-svm", MFD_CLOEXEC);
    ~File() { close(descriptor); }
  } const file;
  if (file.descriptor < 0 || ftruncate(file.descriptor, static_cast<off_t>(hostSize)) != 0)
    failOnHost(hostSize);
  transferView_ = mapPages(nullptr, hostSize, MAP_SHARED, file.descriptor);
  undo_.emplace_back([this, hostSize] { munmap(transferView_, hostSize); });
  // Unpinned pages work too, through staging.
  if (driver.cuMemHostRegister &&
      driver.cuMemHostRegister(transferView_, hostSize, cuda::hostMemoryPortable) == Result::Success)
    undo_.emplace_back([&driver, this] { driver.cuMemHostUnregister(transferView_); });
  hostView_ = mapPages(reinterpret_cast<void *>(address_), hostSize, MAP_SHARED | MAP_FIXED | MAP_POPULATE,
                       file.descriptor);
  // The range goes back to the driver as it came: reserved.
  undo_.emplace_back([this, hostSize] {
    mmap(hostView_, hostSize, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_NORESERVE, -1, 0);
  });
}

void Allocation::carveFromSlab(std::size_t alignment) {
  SvmRegistry::OpenSlab &open = device_.svm().openSlab;
  const std::scoped_lock lock(open.mutex);
  Pointer slab = open.allocation.lock();
  std::size_t offset = roundUp(open.usedBytes, std::max<std::size_t>(alignment, 256));
  if (!slab || offset + size_ > largePageBytes) {
    slab = std::make_shared<Allocation>(device_, largePageBytes);
    slab->allocateAtOneAddress();
    open.allocation = slab;
    offset = 0;
  }
  open.usedBytes = offset + size_;
  address_ = slab->address_ + offset;
  hostView_ = slab->hostView_ + offset;
  transferView_ = slab->transferView_ + offset;
  slab_ = std::move(slab);
}

std::byte *Allocation::hostView(std::size_t mappedBytes) {
  const std::scoped_lock lock(mutex_);
  if (hostView_ || size_ == 0)
    return hostView_;
  // Pinned pages copy fastest, but ordinary ones cost nothing until they are touched.
  if (mappedBytes >= size_ / 2) {
    const Device::Scope scope(device_);
    ignoringErrors([&] { allocateMirror(); });
  }
  if (!hostView_) {
    hostView_ = mapPages(nullptr, size_, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1);
    undo_.emplace_back([this] { munmap(hostView_, size_); });
  }
  return hostView_;
}

} // namespace clptx::core
