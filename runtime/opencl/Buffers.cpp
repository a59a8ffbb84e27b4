// Buffers, and what all memory objects share.
#include "core/SvmRegistry.h"
#include "opencl/Objects.h"

#include <bit>

using namespace clptx;
using namespace clptx::opencl;

namespace {

constexpr cl_mem_flags kernelAccess = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
constexpr cl_mem_flags hostAccess = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
constexpr cl_mem_flags hostMemory = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

void checkCombination(cl_mem_flags flags, cl_mem_flags known) {
  require((flags & ~known) == 0 && std::popcount(flags & kernelAccess) <= 1 &&
              std::popcount(flags & hostAccess) <= 1 &&
              (!(flags & CL_MEM_USE_HOST_PTR) || (flags & hostMemory) == CL_MEM_USE_HOST_PTR),
          CL_INVALID_VALUE);
}

void allocate(_cl_mem &buffer, void *host) {
  core::Device &device = buffer.context->device->core;
  if (buffer.flags & CL_MEM_USE_HOST_PTR) {
    buffer.host = static_cast<std::byte *>(host);
    buffer.allocation = device.svm().find(host);
    buffer.usesSvm = buffer.allocation != nullptr;
  }
  if (buffer.usesSvm) {
    buffer.offset = reinterpret_cast<std::uintptr_t>(host) - buffer.allocation->address();
    require(buffer.size <= buffer.allocation->size() - buffer.offset, CL_INVALID_BUFFER_SIZE);
    return;
  }
  buffer.allocation =
      buffer.host
          ? core::Allocation::mirroring(device, buffer.size, host)
          : core::Allocation::create(device, buffer.size,
                                     buffer.flags & CL_MEM_ALLOC_HOST_PTR ? Memory::Pinned : Memory::Device);
  if (host)
    core::copy(*buffer.context->ownQueue, core::awaited(), core::Place::in(buffer.allocation),
               core::Place::onHost(device, host), {buffer.size, 1, 1});
}

} // namespace

cl_mem_flags opencl::checkedMemoryFlags(cl_mem_flags flags, const void *host) {
  checkCombination(flags, kernelAccess | hostAccess | hostMemory | CL_MEM_KERNEL_READ_AND_WRITE);
  require((host != nullptr) == ((flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) != 0),
          CL_INVALID_HOST_PTR);
  return flags ? flags : CL_MEM_READ_WRITE;
}

cl_mem_flags opencl::inheritedFlags(const _cl_mem &parent, cl_mem_flags flags) {
  checkCombination(flags, kernelAccess | hostAccess);
  // Access may be narrowed, never widened.
  const auto inherit = [&](cl_mem_flags group, cl_mem_flags widest, cl_mem_flags narrowest) {
    const cl_mem_flags own = flags & group, parents = parent.flags & group;
    require(!own || !parents || own == parents || parents == widest || own == narrowest, CL_INVALID_VALUE);
    return own ? own : parents;
  };
  return inherit(kernelAccess, CL_MEM_READ_WRITE, 0) | inherit(hostAccess, 0, CL_MEM_HOST_NO_ACCESS) |
         (parent.flags & hostMemory);
}

std::vector<cl_mem_properties> opencl::readMemoryProperties(const cl_mem_properties *properties) {
  return readProperties(properties, CL_INVALID_PROPERTY, [](auto, auto) { refuse(CL_INVALID_PROPERTY); });
}

cl_mem clCreateBufferWithProperties(cl_context context, const cl_mem_properties *properties,
                                    cl_mem_flags flags, size_t size, void *host, cl_int *error) {
  return creating(
      error,
      [&] {
        auto buffer = std::make_unique<_cl_mem>();
        buffer->context = &valid(context);
        buffer->properties = readMemoryProperties(properties);
        buffer->flags = checkedMemoryFlags(flags, host);
        require(size != 0 && size <= context->device->core.properties().totalMemory, CL_INVALID_BUFFER_SIZE);
        buffer->size = size;
        allocate(*buffer, host);
        return buffer.release();
      },
      context);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host, cl_int *error) {
  return clCreateBufferWithProperties(context, nullptr, flags, size, host, error);
}

cl_mem clCreateSubBuffer(cl_mem parent, cl_mem_flags flags, cl_buffer_create_type type, const void *info,
                         cl_int *error) {
  return creating(error, [&] {
    require(!valid(parent).image && !parent->parent, CL_INVALID_MEM_OBJECT);
    auto buffer = std::make_unique<_cl_mem>();
    buffer->flags = inheritedFlags(*parent, flags);
    require(type == CL_BUFFER_CREATE_TYPE_REGION && info, CL_INVALID_VALUE);
    const auto [origin, size] = *static_cast<const cl_buffer_region *>(info);
    require(size != 0, CL_INVALID_BUFFER_SIZE);
    require(origin <= parent->size && size <= parent->size - origin, CL_INVALID_VALUE);
    require(origin % bufferAlignment == 0, CL_MISALIGNED_SUB_BUFFER_OFFSET);
    buffer->context = parent->context;
    buffer->parent = parent;
    buffer->size = size;
    buffer->host = parent->host ? parent->host + origin : nullptr;
    buffer->allocation = parent->allocation;
    buffer->offset = parent->offset + origin;
    buffer->usesSvm = parent->usesSvm;
    return buffer.release();
  });
}

cl_int clRetainMemObject(cl_mem memory) { return retain(memory); }
cl_int clReleaseMemObject(cl_mem memory) { return release(memory); }

cl_int clGetMemObjectInfo(cl_mem memory, cl_mem_info name, size_t capacity, void *value, size_t *size) {
  return guarded([&, reply = Reply(capacity, value, size)] {
    const std::scoped_lock lock(valid(memory).mutex);
    switch (name) {
    case CL_MEM_TYPE:
      return reply.with<cl_mem_object_type>(memory->type);
    case CL_MEM_FLAGS:
      return reply.with<cl_mem_flags>(memory->flags);
    case CL_MEM_SIZE:
      return reply.with<size_t>(memory->size);
    case CL_MEM_HOST_PTR:
      return reply.with<void *>(memory->host);
    case CL_MEM_MAP_COUNT:
      return reply.with<cl_uint>(memory->mappings.size());
    case CL_MEM_REFERENCE_COUNT:
      return reply.with<cl_uint>(memory->references);
    case CL_MEM_CONTEXT:
      return reply.with<cl_context>(memory->context);
    case CL_MEM_ASSOCIATED_MEMOBJECT:
      return reply.with<cl_mem>(memory->parent);
    case CL_MEM_OFFSET:
      return reply.with<size_t>(memory->parent ? memory->offset - memory->parent->offset : 0);
    case CL_MEM_USES_SVM_POINTER:
      return reply.with<cl_bool>(memory->usesSvm);
    case CL_MEM_PROPERTIES:
      return reply.withList(memory->properties);
    default:
      refuse(CL_INVALID_VALUE);
    }
  });
}

cl_int clSetMemObjectDestructorCallback(cl_mem memory, void(CL_CALLBACK *callback)(cl_mem, void *),
                                        void *data) {
  return guarded([&] {
    valid(memory);
    require(callback, CL_INVALID_VALUE);
    // Commands in flight keep the allocation, and with it the user's memory, in use after the last release.
    const auto call = [=] { callback(memory, data); };
    if (memory->parent || memory->usesSvm)
      memory->destructorCallbacks.add(call);
    else
      memory->allocation->destructorCallbacks.add(call);
  });
}
