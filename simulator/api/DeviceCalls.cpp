// The device, its context, and the simulator's own calls.
#include "simulator/api/Calls.h"

#include <cstdio>

namespace clptx::cuda::simulated {
namespace {

thread_local Context currentContext = nullptr;

void checkDevice(Device device) { check(device >= 0 && device < deviceCount, Result::InvalidDevice); }

/// The limits are those of compute capability 9.0, the hardware that the simulator is compared with.
/// Every second device calls itself 8.0, so that a context can mix architectures.
int attributeValue(DeviceAttribute attribute, Device device) {
  using enum DeviceAttribute;
  static constexpr std::pair<DeviceAttribute, int> values[] = {
      {MaxThreadsPerBlock, sim::layout::maxThreadsPerBlock},
      {MaxBlockDimX, 1024},
      {MaxBlockDimY, 1024},
      {MaxBlockDimZ, 64},
      {MaxGridDimX, 0x7fffffff},
      {MaxGridDimY, 65535},
      {MaxGridDimZ, 65535},
      {MaxSharedMemoryPerBlock, sim::layout::maxStaticSharedBytes},
      {MaxSharedMemoryPerBlockOptin, sim::layout::maxSharedBytes},
      {TotalConstantMemory, sim::layout::maxConstantBytes},
      {WarpSize, sim::warpSize},
      {MaxRegistersPerBlock, 65536},
      {MaxThreadsPerMultiprocessor, 2048},
      {ClockRate, 1000000}, // In kHz: %clock counts nanoseconds.
      {TextureAlignment, textureAlignment},
      {MaxTexture2dWidth, maxImage2dWidth},
      {MaxTexture2dHeight, maxImage2dHeight},
      {MaxTexture3dWidth, maxImage3dSize},
      {MaxTexture3dHeight, maxImage3dSize},
      {MaxTexture3dDepth, maxImage3dSize},
      {MaxTexture2dLayeredLayers, maxImageLayers},
      {MaxTexture1dLinearWidth, maxLinearTexels},
      {L2CacheSize, 1 << 14},
      {AsyncEngineCount, 1},
      {ComputeCapabilityMinor, 0},
      {ManagedMemory, 1},
      {HostNativeAtomicSupported, 1},
      {PageableMemoryAccess, 1},
      {ConcurrentManagedAccess, 1},
      {HostRegisterSupported, 1},
      {VirtualMemoryManagementSupported, 1}};
  if (attribute == ComputeCapabilityMajor)
    return 9 - device % 2;
  if (attribute == PciBusId)
    return device;
  if (attribute == MultiprocessorCount)
    return static_cast<int>(sim::Settings::fromEnvironment().threads);
  for (const auto &[known, value] : values)
    if (known == attribute)
      return value;
  return 0;
}

const char *describe(Result error) {
  using enum Result;
  static constexpr std::pair<Result, const char *> texts[] = {
      {Success, "no error"},
      {InvalidValue, "invalid argument"},
      {OutOfMemory, "out of memory"},
      {InvalidDevice, "invalid device ordinal"},
      {InvalidImage, "device kernel image is invalid"},
      {InvalidContext, "invalid device context"},
      {NoBinaryForGpu, "the simulator runs only PTX"},
      {InvalidPtx, "the simulator cannot load this PTX"},
      {InvalidHandle, "invalid resource handle"},
      {NotFound, "named symbol not found"},
      {NotReady, "device not ready"},
      {IllegalAddress, "an illegal memory access was encountered"},
      {LaunchOutOfResources, "too many resources requested for launch"},
      {LaunchTimeout, "the launch timed out and was terminated"},
      {HostMemoryAlreadyRegistered, "part or all of the requested memory range is already mapped"},
      {HostMemoryNotRegistered, "pointer does not correspond to a registered memory region"},
      {HardwareStackError, "stack overflow"},
      {MisalignedAddress, "misaligned address"},
      {LaunchFailed, "unspecified launch failure"},
      {NotSupported, "operation not supported"}};
  for (const auto &[known, text] : texts)
    if (known == error)
      return text;
  return "unknown error";
}

} // namespace

int ordinalOf(Context context) {
  check(sim::numberOf(context) - 1 < deviceCount, Result::InvalidContext);
  return static_cast<int>(sim::numberOf(context)) - 1;
}

int currentOrdinal() { return ordinalOf(currentContext); }

sim::Device &usableDevice() {
  check(currentContext != nullptr, Result::InvalidContext);
  sim::device().checkHealthy();
  return sim::device();
}

void cuInit(unsigned flags) {
  check(flags == 0);
  sim::Settings::fromEnvironment();
}

void cuDriverGetVersion(int *version) { store(version, 13000); }
void cuGetErrorString(Result error, const char **text) { store(text, describe(error)); }
void cuDeviceGetCount(int *count) { store(count, deviceCount); }

void cuDeviceGet(Device *device, int ordinal) {
  checkDevice(ordinal);
  store(device, ordinal);
}

void cuDeviceGetName(char *name, int capacity, Device device) {
  checkDevice(device);
  check(name && capacity > 0);
  std::snprintf(name, capacity, "clptx PTX simulator");
}

void cuDeviceGetUuid(std::array<char, 16> *uuid, Device device) {
  checkDevice(device);
  store(uuid, std::to_array("clptx simulator"));
  uuid->back() = static_cast<char>(device);
}

void cuDeviceGetAttribute(int *value, DeviceAttribute attribute, Device device) {
  checkDevice(device);
  store(value, attributeValue(attribute, device));
}

void cuDeviceTotalMem(std::size_t *bytes, Device device) {
  checkDevice(device);
  store(bytes, sim::device().machine.memory.capacity());
}

void cuDevicePrimaryCtxRetain(Context *context, Device device) {
  checkDevice(device);
  store(context, reinterpret_cast<Context>(std::uintptr_t{1} + device));
}

void cuDevicePrimaryCtxRelease(Device device) { checkDevice(device); }

void cuCtxSetCurrent(Context context) {
  if (context)
    ordinalOf(context);
  currentContext = context;
}

void cuCtxGetCurrent(Context *context) { store(context, currentContext); }
// Kernels here never reach another device's memory, as on GPUs with no link between them.
void cuCtxEnablePeerAccess(Context, unsigned) { check(false, Result::NotSupported); }
void cuCtxSynchronize() { usableDevice().waitForAll(); }

// Output is written as it is printed, so there is no buffer to size.
void cuCtxSetLimit(Limit limit, std::size_t) { check(limit == Limit::PrintfFifoSize); }
void cuCtxGetLimit(std::size_t *value, Limit limit) {
  check(limit == Limit::PrintfFifoSize);
  store(value, SIZE_MAX);
}

void clptxSimGetFault(sim::Fault *fault) {
  const std::shared_ptr<const sim::Fault> found = sim::device().fault();
  check(found != nullptr, Result::NotFound);
  store(fault, *found);
}

void clptxSimClearFault() { sim::device().clearFault(); }
void clptxSimAllowSystemMemory(int allow) { sim::device().machine.memory.allowSystemMemory(allow != 0); }

void clptxSimGetInstructionCount(std::uint64_t *instructions, double *threadSeconds) {
  store(instructions, sim::device().machine.instructions);
  store(threadSeconds, static_cast<double>(sim::device().machine.threadNanoseconds) * 1e-9);
}

} // namespace clptx::cuda::simulated
