// The part of the CUDA Driver API's types that clptx uses, so that building needs no CUDA toolkit.
// Values and layouts are the driver's ABI.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace clptx::cuda {

using Device = int;
using DevicePtr = unsigned long long;
using TextureObject = unsigned long long;
using SurfaceObject = unsigned long long;
using PhysicalMemory = unsigned long long;
using Context = struct ContextTag *;
using LinkState = struct LinkStateTag *;
using Module = struct ModuleTag *;
using Function = struct FunctionTag *;
using Stream = struct StreamTag *;
using Event = struct EventTag *;
using Array = struct ArrayTag *;
using Graph = struct GraphTag *;
using GraphNode = struct GraphNodeTag *;
using GraphExec = struct GraphExecTag *;

enum class Result : int {
  Success = 0,
  InvalidValue = 1,
  OutOfMemory = 2,
  StubLibrary = 34,
  NoDevice = 100,
  InvalidDevice = 101,
  InvalidImage = 200,
  InvalidContext = 201,
  NoBinaryForGpu = 209,
  EccUncorrectable = 214,
  InvalidPtx = 218,
  NvlinkUncorrectable = 220,
  UnsupportedPtxVersion = 222,
  Contained = 226,
  InvalidHandle = 400,
  NotFound = 500,
  NotReady = 600,
  IllegalAddress = 700,
  LaunchOutOfResources = 701,
  LaunchTimeout = 702,
  Assert = 710,
  HostMemoryAlreadyRegistered = 712,
  HostMemoryNotRegistered = 713,
  HardwareStackError = 714,
  IllegalInstruction = 715,
  MisalignedAddress = 716,
  InvalidAddressSpace = 717,
  InvalidPc = 718,
  LaunchFailed = 719,
  TensorMemoryLeak = 721,
  NotSupported = 801,
  MpsClientTerminated = 810,
  ExternalDevice = 911,
  Unknown = 999,
};

enum class DeviceAttribute : int {
  MaxThreadsPerBlock = 1,
  MaxBlockDimX = 2,
  MaxBlockDimY = 3,
  MaxBlockDimZ = 4,
  MaxGridDimX = 5,
  MaxGridDimY = 6,
  MaxGridDimZ = 7,
  MaxSharedMemoryPerBlock = 8,
  TotalConstantMemory = 9,
  WarpSize = 10,
  MaxRegistersPerBlock = 12,
  ClockRate = 13,
  TextureAlignment = 14,
  MultiprocessorCount = 16,
  KernelExecTimeout = 17,
  Integrated = 18,
  MaxTexture2dWidth = 22,
  MaxTexture2dHeight = 23,
  MaxTexture3dWidth = 24,
  MaxTexture3dHeight = 25,
  MaxTexture3dDepth = 26,
  MaxTexture2dLayeredLayers = 29,
  EccEnabled = 32,
  PciBusId = 33,
  PciDeviceId = 34,
  L2CacheSize = 38,
  MaxThreadsPerMultiprocessor = 39,
  AsyncEngineCount = 40,
  PciDomainId = 50,
  MaxTexture1dLinearWidth = 69,
  ComputeCapabilityMajor = 75,
  ComputeCapabilityMinor = 76,
  ManagedMemory = 83,
  HostNativeAtomicSupported = 86,
  PageableMemoryAccess = 88,
  ConcurrentManagedAccess = 89,
  MaxSharedMemoryPerBlockOptin = 97,
  HostRegisterSupported = 99,
  VirtualMemoryManagementSupported = 102,
};

enum class FunctionAttribute : int {
  MaxThreadsPerBlock = 0,
  SharedSizeBytes = 1,
  ConstSizeBytes = 2,
  LocalSizeBytes = 3,
  NumRegs = 4,
  MaxDynamicSharedSizeBytes = 8,
};

enum class JitOption : int { ErrorLogBuffer = 5, ErrorLogBufferSizeBytes = 6, SplitCompile = 34 };
enum class JitInput : int { Ptx = 1 };
enum class PointerAttribute : int { MemoryType = 2 };
enum class Limit : int { PrintfFifoSize = 1 };
enum class CaptureMode : int { Global = 0, Relaxed = 2 };

inline constexpr unsigned streamNonBlocking = 1;
inline constexpr unsigned eventDisableTiming = 2;
inline constexpr unsigned hostMemoryPortable = 1;  ///< For cuMemHostAlloc and cuMemHostRegister.
inline constexpr unsigned hostMemoryDeviceMap = 2; ///< Likewise.
inline constexpr unsigned memAttachGlobal = 1;
inline constexpr Device deviceCpu = -1;

// cuLaunchKernel's `extra` is {launchParamBuffer, bytes, launchParamBufferSize, &size, 0}.
inline constexpr std::uintptr_t launchParamBuffer = 1;
inline constexpr std::uintptr_t launchParamBufferSize = 2;

struct LaunchAttribute {
  int id;
  alignas(8) int value[16];
};

/// The kernel may start once the one before it has run griddepcontrol.launch_dependents.
inline constexpr LaunchAttribute overlappingLaunch{6, {1}};

struct LaunchConfiguration {
  std::array<unsigned, 3> grid, block;
  unsigned sharedBytes;
  Stream stream;
  const LaunchAttribute *attributes;
  unsigned attributeCount;
};

struct KernelNode {
  Function function;
  std::array<unsigned, 3> grid, block;
  unsigned sharedBytes;
  void **parameters;
  void **extra = nullptr;
  void *kernel = nullptr;
  Context context = nullptr;
};

struct GraphEdge {
  unsigned char fromPort, toPort, type, reserved[5];
};

/// The same as overlappingLaunch, in a graph.
inline constexpr GraphEdge overlappingEdge{1, 0, 1, {}};

enum class MemoryType : int { Host = 1, Device = 2, Array = 3 };

/// One end of a Memcpy3d. For a layered array, z is the layer.
struct MemcpyEnd {
  std::size_t xInBytes, y, z, level;
  MemoryType memoryType = MemoryType::Host;
  void *host;
  DevicePtr device;
  Array array;
  void *reserved;
  std::size_t pitch, height;
};

struct Memcpy3d {
  MemcpyEnd source, destination;
  std::size_t widthInBytes, height, depth;
};

enum class ArrayFormat : int {
  Uint8 = 0x01,
  Uint16 = 0x02,
  Uint32 = 0x03,
  Int8 = 0x08,
  Int16 = 0x09,
  Int32 = 0x0a,
  Half = 0x10,
  Float = 0x20,
};

inline constexpr unsigned arrayLayered = 1;
inline constexpr unsigned arraySurfaceLoadStore = 2;

/// Unused dimensions are zero. With arrayLayered, depth counts the layers.
struct ArrayDescriptor {
  std::size_t width, height, depth;
  ArrayFormat format;
  unsigned channels;
  unsigned flags;
};

enum class ResourceType : int { Array = 0, Linear = 2 };

struct ResourceDescriptor { // NOLINT(bugprone-tagged-union-member-count): the driver's layout
  struct Linear {
    DevicePtr address;
    ArrayFormat format;
    unsigned channels;
    std::size_t sizeInBytes;
  };
  ResourceType type;
  union {
    int reserved[32];
    Array array;
    Linear linear;
  };
  unsigned flags;
};

enum class AddressMode : int { Wrap = 0, Clamp = 1, Mirror = 2, Border = 3 };
enum class FilterMode : int { Point = 0, Linear = 1 };

inline constexpr unsigned textureReadAsInteger = 0x01;
inline constexpr unsigned textureNormalizedCoordinates = 0x02;
inline constexpr unsigned textureSrgb = 0x10;

struct TextureDescriptor {
  AddressMode addressMode[3];
  FilterMode filterMode;
  unsigned flags;
  unsigned maxAnisotropy;
  FilterMode mipmapFilterMode;
  float mipmapLevelBias, minMipmapLevelClamp, maxMipmapLevelClamp;
  float borderColor[4];
  int reserved[12];
};

struct MemoryLocation {
  int type = 1; ///< A device.
  Device id = 0;
};

struct AllocationProperties {
  int type = 1; ///< Pinned.
  int requestedHandleTypes = 0;
  MemoryLocation location;
  void *win32Metadata = nullptr;
  unsigned char flags[8] = {};
};

struct AccessDescriptor {
  MemoryLocation location;
  int flags = 3; ///< Read and write.
};

static_assert(sizeof(Memcpy3d) == 200 && sizeof(ArrayDescriptor) == 40 && sizeof(ResourceDescriptor) == 144 &&
              sizeof(TextureDescriptor) == 104 && sizeof(AllocationProperties) == 32 &&
              sizeof(LaunchAttribute) == 72 && sizeof(LaunchConfiguration) == 56 && sizeof(KernelNode) == 72);

} // namespace clptx::cuda
