// Every driver call that the runtime makes. libcuda and the simulator both serve them through
// cuGetProcAddress_v2, and tests substitute their own.
#pragma once

#include "runtime/cuda/CudaTypes.h"

// X(name, version, parameters). The version selects the signature, so it is that of the function's
// PFN_*_vNNNN typedef and never the driver's own.
// clang-format off
#define CLPTX_REQUIRED_DRIVER_CALLS(X)                                                                       \
  X(cuInit, 2000, (unsigned flags))                                                                          \
  X(cuDriverGetVersion, 2020, (int *version))                                                                \
  X(cuGetErrorString, 6000, (Result error, const char **text))                                               \
  X(cuDeviceGetCount, 2000, (int *count))                                                                    \
  X(cuDeviceGet, 2000, (Device *device, int ordinal))                                                        \
  X(cuDeviceGetName, 2000, (char *name, int capacity, Device device))                                        \
  X(cuDeviceGetUuid, 11040, (std::array<char, 16> *uuid, Device device))                                     \
  X(cuDeviceGetAttribute, 2000, (int *value, DeviceAttribute attribute, Device device))                      \
  X(cuDeviceTotalMem, 3020, (std::size_t *bytes, Device device))                                             \
  X(cuDevicePrimaryCtxRetain, 7000, (Context *context, Device device))                                       \
  X(cuDevicePrimaryCtxRelease, 11000, (Device device))                                                       \
  X(cuCtxSetCurrent, 4000, (Context context))                                                                \
  X(cuCtxGetCurrent, 4000, (Context *context))                                                               \
  X(cuCtxSynchronize, 2000, ())                                                                              \
  X(cuCtxSetLimit, 3010, (Limit limit, std::size_t value))                                                   \
  X(cuCtxGetLimit, 3010, (std::size_t *value, Limit limit))                                                  \
  X(cuModuleLoadDataEx, 2010,                                                                                \
    (Module *module, const void *image, unsigned count, JitOption *options, void **values))                  \
  X(cuLinkCreate, 6050, (unsigned count, JitOption *options, void **values, LinkState *state))               \
  X(cuLinkAddData, 6050,                                                                                     \
    (LinkState state, JitInput kind, const void *data, std::size_t bytes, const char *name, unsigned count,  \
     JitOption *options, void **values))                                                                     \
  X(cuLinkComplete, 5050, (LinkState state, void **cubin, std::size_t *bytes))                               \
  X(cuLinkDestroy, 5050, (LinkState state))                                                                  \
  X(cuModuleUnload, 2000, (Module module))                                                                   \
  X(cuModuleGetFunction, 2000, (Function *function, Module module, const char *name))                        \
  X(cuModuleGetGlobal, 3020, (DevicePtr *address, std::size_t *bytes, Module module, const char *name))      \
  X(cuFuncGetAttribute, 2020, (int *value, FunctionAttribute attribute, Function function))                  \
  X(cuFuncSetAttribute, 9000, (Function function, FunctionAttribute attribute, int value))                   \
  X(cuLaunchKernel, 4000,                                                                                    \
    (Function function, unsigned gridX, unsigned gridY, unsigned gridZ, unsigned blockX, unsigned blockY,    \
     unsigned blockZ, unsigned sharedBytes, Stream stream, void **parameters, void **extra))                 \
  X(cuLaunchKernelEx, 11060,                                                                                 \
    (const LaunchConfiguration *configuration, Function function, void **parameters, void **extra))          \
  X(cuMemGetInfo, 3020, (std::size_t *free, std::size_t *total))                                             \
  X(cuMemAlloc, 3020, (DevicePtr *address, std::size_t bytes))                                               \
  X(cuMemAllocManaged, 6000, (DevicePtr *address, std::size_t bytes, unsigned flags))                        \
  X(cuMemFree, 3020, (DevicePtr address))                                                                    \
  X(cuMemHostAlloc, 2020, (void **host, std::size_t bytes, unsigned flags))                                  \
  X(cuMemFreeHost, 2000, (void *host))                                                                       \
  X(cuMemHostGetDevicePointer, 3020, (DevicePtr *address, void *host, unsigned flags))                       \
  X(cuPointerGetAttributes, 7000,                                                                            \
    (unsigned count, PointerAttribute *attributes, void **values, DevicePtr address))                        \
  X(cuMemcpyHtoDAsync, 3020, (DevicePtr to, const void *from, std::size_t bytes, Stream stream))             \
  X(cuMemcpyDtoHAsync, 3020, (void *to, DevicePtr from, std::size_t bytes, Stream stream))                   \
  X(cuMemcpyDtoDAsync, 3020, (DevicePtr to, DevicePtr from, std::size_t bytes, Stream stream))               \
  X(cuMemcpyPeerAsync, 4000,                                                                                 \
    (DevicePtr to, Context toContext, DevicePtr from, Context fromContext, std::size_t bytes, Stream stream)) \
  X(cuCtxEnablePeerAccess, 4000, (Context peer, unsigned flags))                                             \
  X(cuMemcpy3DAsync, 3020, (const Memcpy3d *copy, Stream stream))                                            \
  X(cuMemsetD8Async, 3020, (DevicePtr to, unsigned char value, std::size_t count, Stream stream))            \
  X(cuMemsetD32Async, 3020, (DevicePtr to, unsigned value, std::size_t count, Stream stream))                \
  X(cuStreamCreate, 2000, (Stream *stream, unsigned flags))                                                  \
  X(cuStreamDestroy, 4000, (Stream stream))                                                                  \
  X(cuStreamQuery, 2000, (Stream stream))                                                                    \
  X(cuStreamSynchronize, 2000, (Stream stream))                                                              \
  X(cuStreamWaitEvent, 3020, (Stream stream, Event event, unsigned flags))                                   \
  X(cuEventCreate, 2000, (Event *event, unsigned flags))                                                     \
  X(cuEventDestroy, 4000, (Event event))                                                                     \
  X(cuEventRecord, 2000, (Event event, Stream stream))                                                       \
  X(cuEventQuery, 2000, (Event event))                                                                       \
  X(cuEventSynchronize, 2000, (Event event))                                                                 \
  X(cuEventElapsedTime, 2000, (float *milliseconds, Event start, Event end))                                 \
  X(cuStreamBeginCapture, 10010, (Stream stream, CaptureMode mode)) /* Only launches are captured. */        \
  X(cuStreamEndCapture, 10000, (Stream stream, Graph *graph))                                                \
  X(cuStreamIsCapturing, 10000, (Stream stream, int *status))                                                \
  X(cuThreadExchangeStreamCaptureMode, 10010, (CaptureMode *mode))                                           \
  X(cuGraphCreate, 10000, (Graph *graph, unsigned flags))                                                    \
  X(cuGraphAddKernelNode, 12000,                                                                             \
    (GraphNode *node, Graph graph, const GraphNode *after, std::size_t count, const KernelNode *kernel))     \
  X(cuGraphExecKernelNodeSetParams, 12000, (GraphExec executable, GraphNode node, const KernelNode *kernel)) \
  X(cuGraphAddEventRecordNode, 11010,                                                                        \
    (GraphNode *node, Graph graph, const GraphNode *after, std::size_t count, Event event))                  \
  X(cuGraphExecEventRecordNodeSetEvent, 11010, (GraphExec executable, GraphNode node, Event event))          \
  X(cuGraphInstantiateWithFlags, 11040, (GraphExec *executable, Graph graph, unsigned long long flags))      \
  X(cuGraphLaunch, 10000, (GraphExec executable, Stream stream))                                             \
  X(cuGraphExecDestroy, 10000, (GraphExec executable))                                                       \
  X(cuGraphDestroy, 10000, (Graph graph))                                                                    \
  X(cuArray3DCreate, 3020, (Array *array, const ArrayDescriptor *descriptor))                                \
  X(cuArrayDestroy, 2000, (Array array))                                                                     \
  X(cuTexObjectCreate, 5000,                                                                                 \
    (TextureObject *texture, const ResourceDescriptor *resource, const TextureDescriptor *sampling,          \
     const void *view))                                                                                      \
  X(cuTexObjectDestroy, 5000, (TextureObject texture))                                                       \
  X(cuSurfObjectCreate, 5000, (SurfaceObject *surface, const ResourceDescriptor *resource))                  \
  X(cuSurfObjectDestroy, 5000, (SurfaceObject surface))

// These may be null. Registration and the virtual memory calls are used only where the device reports them.
#define CLPTX_OPTIONAL_DRIVER_CALLS(X)                                                                       \
  X(cuFuncGetParamInfo, 12040, (Function function, std::size_t index, std::size_t *offset, std::size_t *size)) \
  X(cuGraphAddDependencies, 12030,                                                                           \
    (Graph graph, const GraphNode *from, const GraphNode *to, const GraphEdge *edges, std::size_t count))    \
  X(cuMemPrefetchAsync, 8000, (DevicePtr address, std::size_t bytes, Device to, Stream stream))              \
  X(cuMemHostRegister, 6050, (void *host, std::size_t bytes, unsigned flags))                                \
  X(cuMemHostUnregister, 4000, (void *host))                                                                 \
  X(cuMemGetAllocationGranularity, 10020,                                                                    \
    (std::size_t *bytes, const AllocationProperties *properties, int option))                                \
  X(cuMemAddressReserve, 10020,                                                                              \
    (DevicePtr *address, std::size_t bytes, std::size_t alignment, DevicePtr hint, unsigned long long flags)) \
  X(cuMemAddressFree, 10020, (DevicePtr address, std::size_t bytes))                                         \
  X(cuMemCreate, 10020,                                                                                      \
    (PhysicalMemory *memory, std::size_t bytes, const AllocationProperties *properties,                      \
     unsigned long long flags))                                                                              \
  X(cuMemRelease, 10020, (PhysicalMemory memory))                                                            \
  X(cuMemMap, 10020,                                                                                         \
    (DevicePtr address, std::size_t bytes, std::size_t offset, PhysicalMemory memory,                        \
     unsigned long long flags))                                                                              \
  X(cuMemUnmap, 10020, (DevicePtr address, std::size_t bytes))                                               \
  X(cuMemSetAccess, 10020,                                                                                   \
    (DevicePtr address, std::size_t bytes, const AccessDescriptor *access, std::size_t count))
// clang-format on

#define CLPTX_DRIVER_CALLS(X) CLPTX_REQUIRED_DRIVER_CALLS(X) CLPTX_OPTIONAL_DRIVER_CALLS(X)

namespace clptx::cuda {

/// The signature of cuGetProcAddress_v2. An unknown name gives a null function.
using GetProcAddress = Result (*)(const char *name, void **function, int version, std::uint64_t flags,
                                  int *status);

struct DriverTable {
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define CLPTX_DECLARE_CALL(name, version, parameters) Result(*name) parameters = nullptr;
  CLPTX_DRIVER_CALLS(CLPTX_DECLARE_CALL)
#undef CLPTX_DECLARE_CALL
};

} // namespace clptx::cuda
