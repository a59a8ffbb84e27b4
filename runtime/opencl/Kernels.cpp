#include "core/SvmRegistry.h"
#include "opencl/Commands.h"

#include <algorithm>

using namespace clptx;
using namespace clptx::opencl;
using core::BoundArg;
using manifest::ArgKind;

_cl_kernel::_cl_kernel(cl_program program, std::shared_ptr<const core::Kernel> loaded)
    : program(program), core(std::move(loaded)), args(core->description().args.size()), slots(args.size()) {
  std::size_t bytes = 0;
  for (std::size_t index = 0; index < slots.size(); ++index)
    slots[index].valueOffset = std::exchange(bytes, bytes + core->description().args[index].size);
  values.resize(bytes + 1);
  ++program->kernelCount;
}

namespace {

cl_context contextOfKernel(cl_kernel kernel) { return isValid(kernel) ? kernel->program->context : nullptr; }

const manifest::Arg &parameterOf(cl_kernel kernel, cl_uint index) {
  require(index < valid(kernel).args.size(), CL_INVALID_ARG_INDEX);
  return kernel->core->description().args[index];
}

void bind(_cl_kernel &kernel, cl_uint index, const BoundArg &arg) {
  kernel.args[index] = arg;
  kernel.slots[index].isSet = true;
  if (arg.resource)
    kernel.slots[index].resource = arg.resource->weak_from_this();
}

template <class Handle> Handle handleIn(const void *value, std::size_t size) {
  require(size == sizeof(void *), CL_INVALID_ARG_SIZE);
  return value ? *static_cast<const Handle *>(value) : nullptr;
}

BoundArg bindBuffer(cl_mem buffer) {
  if (!buffer)
    return BoundArg::ofWord(0);
  require(!valid(buffer).image, CL_INVALID_MEM_OBJECT);
  return BoundArg::ofBuffer(*buffer->allocation, buffer->offset, buffer->size);
}

BoundArg bindImage(const manifest::Arg &parameter, cl_mem memory) {
  require(valid(memory).image && memory->image->suits(parameter), CL_INVALID_MEM_OBJECT);
  require(!(parameter.access == manifest::ImageAccess::ReadOnly && (memory->flags & CL_MEM_WRITE_ONLY)) &&
              !(parameter.access == manifest::ImageAccess::WriteOnly && (memory->flags & CL_MEM_READ_ONLY)),
          CL_INVALID_ARG_VALUE);
  return BoundArg::ofImage(*memory->image);
}

core::NdRange checkedRange(const core::Kernel &kernel, cl_uint dimensions, const size_t *offset,
                           const size_t *global, const size_t *local) {
  require(dimensions >= 1 && dimensions <= 3, CL_INVALID_WORK_DIMENSION);
  const manifest::Kernel &description = kernel.description();
  core::NdRange range;
  range.dimensions = dimensions;
  range.hasLocal = local != nullptr;
  for (unsigned dimension = 0; dimension < dimensions; ++dimension) {
    range.global[dimension] = global ? global[dimension] : 0;
    range.offset[dimension] = offset ? offset[dimension] : 0;
    range.local[dimension] = local ? local[dimension]
                             : description.requiredWorkGroupSize
                                 ? (*description.requiredWorkGroupSize)[dimension]
                                 : 1;
    require(range.global[dimension] <= SIZE_MAX - range.offset[dimension], CL_INVALID_GLOBAL_OFFSET);
  }
  // An empty range runs nothing, whatever its groups.
  if (core::volumeOf(range.global) == 0) {
    range.hasLocal = false;
    return range;
  }
  const core::DeviceProperties &device = kernel.device().properties();
  require(core::volumeOf(range.local) - 1 < device.maxThreads, CL_INVALID_WORK_GROUP_SIZE);
  for (unsigned dimension = 0; dimension < dimensions; ++dimension) {
    require(range.local[dimension] <= device.maxBlock[dimension], CL_INVALID_WORK_ITEM_SIZE);
    require(!description.uniformGroups || range.global[dimension] % range.local[dimension] == 0,
            CL_INVALID_WORK_GROUP_SIZE);
  }
  return range;
}

cl_int launch(cl_command_queue queue, cl_command_type type, cl_kernel kernel, cl_uint dimensions,
              const size_t *offset, const size_t *global, const size_t *local, const Events &events) {
  return enqueue(queue, type, events, [&](const Command &command) {
    require(valid(kernel).program->context == command.context(), CL_INVALID_CONTEXT);
    for (std::size_t index = 0; index < kernel->slots.size(); ++index)
      require(kernel->slots[index].isSet &&
                  !(kernel->args[index].resource && kernel->slots[index].resource.expired()),
              CL_INVALID_KERNEL_ARGS);
    const core::Kernel &core = *kernel->core;
    command.queue().launch(command.submission(), core,
                           core.plan(checkedRange(core, dimensions, offset, global, local), kernel->args),
                           kernel->args);
  });
}

std::size_t maxGroupSizeOf(const core::Kernel &kernel) {
  const auto &required = kernel.description().requiredWorkGroupSize;
  return std::min(kernel.limits().maxThreads, required ? core::volumeOf(*required) : UINT64_MAX);
}

cl_ulong localBytesOf(const _cl_kernel &kernel) {
  const std::vector<manifest::Arg> &parameters = kernel.core->description().args;
  cl_ulong bytes = kernel.core->limits().staticSharedBytes;
  for (std::size_t index = 0; index < parameters.size(); ++index)
    if (parameters[index].kind == ArgKind::Local)
      bytes += kernel.args[index].word;
  return bytes;
}

cl_kernel_arg_address_qualifier addressQualifierOf(ArgKind kind) {
  switch (kind) {
  case ArgKind::Global:
  case ArgKind::Image:
    return CL_KERNEL_ARG_ADDRESS_GLOBAL;
  case ArgKind::Constant:
    return CL_KERNEL_ARG_ADDRESS_CONSTANT;
  case ArgKind::Local:
    return CL_KERNEL_ARG_ADDRESS_LOCAL;
  default:
    return CL_KERNEL_ARG_ADDRESS_PRIVATE;
  }
}

cl_kernel_arg_type_qualifier typeQualifierOf(const manifest::Arg &arg) {
  if (arg.kind != ArgKind::Global && arg.kind != ArgKind::Constant && arg.kind != ArgKind::Local)
    return CL_KERNEL_ARG_TYPE_NONE;
  return (arg.isConst || arg.kind == ArgKind::Constant ? CL_KERNEL_ARG_TYPE_CONST : 0) |
         (arg.isRestrict ? CL_KERNEL_ARG_TYPE_RESTRICT : 0) |
         (arg.isVolatile ? CL_KERNEL_ARG_TYPE_VOLATILE : 0);
}

} // namespace

cl_kernel clCreateKernel(cl_program program, const char *name, cl_int *error) {
  return creating(
      error,
      [&] {
        const std::scoped_lock lock(valid(program).mutex);
        require(program->core != nullptr, CL_INVALID_PROGRAM_EXECUTABLE);
        require(name, CL_INVALID_VALUE);
        return new _cl_kernel(program, program->core->kernel(name));
      },
      contextOf(program));
}

cl_int clCreateKernelsInProgram(cl_program program, cl_uint capacity, cl_kernel *kernels, cl_uint *count) {
  return guarded(
      [&] {
        const std::scoped_lock lock(valid(program).mutex);
        require(program->core != nullptr, CL_INVALID_PROGRAM_EXECUTABLE);
        const std::vector<manifest::Kernel> &descriptions = program->core->manifest().kernels;
        require(!kernels || capacity >= descriptions.size(), CL_INVALID_VALUE);
        std::vector<std::unique_ptr<_cl_kernel>> created;
        for (std::size_t index = 0; kernels && index < descriptions.size(); ++index)
          created.push_back(
              std::make_unique<_cl_kernel>(program, program->core->kernel(descriptions[index].name)));
        for (std::size_t index = 0; index < created.size(); ++index)
          kernels[index] = created[index].release();
        if (count)
          *count = descriptions.size();
      },
      contextOf(program));
}

cl_kernel clCloneKernel(cl_kernel original, cl_int *error) {
  return creating(error, [&] {
    valid(original);
    auto kernel = std::make_unique<_cl_kernel>(original->program, original->core);
    kernel->args = original->args;
    kernel->slots = original->slots;
    kernel->values = original->values;
    for (std::size_t index = 0; index < kernel->args.size(); ++index)
      if (kernel->args[index].value)
        kernel->args[index].value = &kernel->values[kernel->slots[index].valueOffset];
    return kernel.release();
  });
}

cl_int clRetainKernel(cl_kernel kernel) { return retain(kernel); }
cl_int clReleaseKernel(cl_kernel kernel) { return release(kernel); }

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void *value) {
  return guarded([&] {
    const manifest::Arg &parameter = parameterOf(kernel, index);
    switch (parameter.kind) {
    case ArgKind::Value: {
      require(size == parameter.size, CL_INVALID_ARG_SIZE);
      require(value, CL_INVALID_ARG_VALUE);
      return bind(
          *kernel, index,
          BoundArg::ofValue(std::memcpy(&kernel->values[kernel->slots[index].valueOffset], value, size)));
    }
    case ArgKind::Global:
    case ArgKind::Constant:
      return bind(*kernel, index, bindBuffer(handleIn<cl_mem>(value, size)));
    case ArgKind::Local:
      require(!value, CL_INVALID_ARG_VALUE);
      require(size != 0, CL_INVALID_ARG_SIZE);
      return bind(*kernel, index, BoundArg::ofWord(size));
    case ArgKind::Image:
      require(value, CL_INVALID_ARG_VALUE);
      return bind(*kernel, index, bindImage(parameter, handleIn<cl_mem>(value, size)));
    case ArgKind::Sampler:
      require(value, CL_INVALID_ARG_VALUE);
      return bind(*kernel, index,
                  BoundArg::ofWord(core::bitsOf(valid(handleIn<cl_sampler>(value, size)).state)));
    }
  });
}

cl_int clSetKernelArgSVMPointer(cl_kernel kernel, cl_uint index, const void *pointer) {
  return guarded([&] {
    const ArgKind kind = parameterOf(kernel, index).kind;
    core::Device &device = kernel->core->device();
    const core::Allocation::Pointer allocation = device.svm().find(pointer);
    require((kind == ArgKind::Global || kind == ArgKind::Constant) &&
                (!pointer || allocation || device.properties().capabilities.systemSvm),
            CL_INVALID_ARG_VALUE);
    bind(*kernel, index,
         allocation ? BoundArg::ofPointer(*allocation, pointer)
         : pointer  ? BoundArg::ofSystemPointer(device, pointer)
                    : BoundArg::ofWord(0));
  });
}

// Every kernel can reach all shared virtual memory, so the list of pointers is only checked.
cl_int clSetKernelExecInfo(cl_kernel kernel, cl_kernel_exec_info name, size_t size, const void *value) {
  return guarded(
      [&] {
        core::Device &device = valid(kernel).core->device();
        if (name == CL_KERNEL_EXEC_INFO_SVM_PTRS) {
          require((value || size == 0) && size % sizeof(void *) == 0, CL_INVALID_VALUE);
          return;
        }
        require(name == CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM && value && size == sizeof(cl_bool),
                CL_INVALID_VALUE);
        if (*static_cast<const cl_bool *>(value))
          device.expectSystemPointers();
      },
      contextOfKernel(kernel));
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t *offset, const size_t *global, const size_t *local,
                              cl_uint waitCount, const cl_event *waitList, cl_event *event) {
  return launch(queue, CL_COMMAND_NDRANGE_KERNEL, kernel, dimensions, offset, global, local,
                {waitCount, waitList, event});
}

cl_int clEnqueueTask(cl_command_queue queue, cl_kernel kernel, cl_uint waitCount, const cl_event *waitList,
                     cl_event *event) {
  constexpr std::size_t one = 1;
  return launch(queue, CL_COMMAND_TASK, kernel, 1, nullptr, &one, &one, {waitCount, waitList, event});
}

cl_int clGetKernelInfo(cl_kernel kernel, cl_kernel_info name, size_t capacity, void *value, size_t *size) {
  return guarded([&, reply = Reply(capacity, value, size)] {
    const manifest::Kernel &description = valid(kernel).core->description();
    switch (name) {
    case CL_KERNEL_FUNCTION_NAME:
      return reply.withText(description.name);
    case CL_KERNEL_NUM_ARGS:
      return reply.with<cl_uint>(description.args.size());
    case CL_KERNEL_REFERENCE_COUNT:
      return reply.with<cl_uint>(kernel->references);
    case CL_KERNEL_CONTEXT:
      return reply.with<cl_context>(kernel->program->context);
    case CL_KERNEL_PROGRAM:
      return reply.with<cl_program>(kernel->program);
    case CL_KERNEL_ATTRIBUTES:
      return reply.withText(description.attributes);
    default:
      refuse(CL_INVALID_VALUE);
    }
  });
}

cl_int clGetKernelArgInfo(cl_kernel kernel, cl_uint index, cl_kernel_arg_info name, size_t capacity,
                          void *value, size_t *size) {
  return guarded([&, reply = Reply(capacity, value, size)] {
    const manifest::Arg &arg = parameterOf(kernel, index);
    require(kernel->program->hasArgInfo, CL_KERNEL_ARG_INFO_NOT_AVAILABLE);
    switch (name) {
    case CL_KERNEL_ARG_ADDRESS_QUALIFIER:
      return reply.with<cl_kernel_arg_address_qualifier>(addressQualifierOf(arg.kind));
    case CL_KERNEL_ARG_ACCESS_QUALIFIER:
      return reply.with<cl_kernel_arg_access_qualifier>(
          arg.kind == ArgKind::Image ? CL_KERNEL_ARG_ACCESS_READ_ONLY + static_cast<int>(arg.access)
                                     : CL_KERNEL_ARG_ACCESS_NONE);
    case CL_KERNEL_ARG_TYPE_NAME:
      return reply.withText(arg.declaredType.empty() ? arg.type : arg.declaredType);
    case CL_KERNEL_ARG_TYPE_QUALIFIER:
      return reply.with<cl_kernel_arg_type_qualifier>(typeQualifierOf(arg));
    case CL_KERNEL_ARG_NAME:
      return reply.withText(arg.name);
    default:
      refuse(CL_INVALID_VALUE);
    }
  });
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info name,
                                size_t capacity, void *value, size_t *size) {
  return guarded([&, reply = Reply(capacity, value, size)] {
    const core::Kernel &core = *valid(kernel).core;
    require(!device || device == theDevice(), CL_INVALID_DEVICE);
    switch (name) {
    case CL_KERNEL_WORK_GROUP_SIZE:
      return reply.with<size_t>(maxGroupSizeOf(core));
    case CL_KERNEL_COMPILE_WORK_GROUP_SIZE:
      return reply.with<core::Size3>(core.description().requiredWorkGroupSize.value_or(core::Size3{}));
    case CL_KERNEL_LOCAL_MEM_SIZE:
      return reply.with<cl_ulong>(localBytesOf(*kernel));
    case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
      return reply.with<size_t>(subGroupSize);
    case CL_KERNEL_PRIVATE_MEM_SIZE:
      return reply.with<cl_ulong>(core.limits().privateBytes);
    default:
      refuse(CL_INVALID_VALUE);
    }
  });
}

cl_int clGetKernelSubGroupInfo(cl_kernel kernel, cl_device_id device, cl_kernel_sub_group_info name,
                               size_t inputSize, const void *input, size_t capacity, void *value,
                               size_t *size) {
  return guarded([&, reply = Reply(capacity, value, size)] {
    const core::Kernel &core = *valid(kernel).core;
    require(!device || device == theDevice(), CL_INVALID_DEVICE);
    const auto productOfInput = [&](std::size_t maxCount) {
      require(input && inputSize % sizeof(size_t) == 0 && inputSize / sizeof(size_t) - 1 < maxCount,
              CL_INVALID_VALUE);
      core::Size3 sizes{1, 1, 1};
      std::memcpy(sizes.data(), input, inputSize);
      return core::volumeOf(sizes);
    };
    switch (name) {
    case CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE:
      productOfInput(3);
      return reply.with<size_t>(subGroupSize);
    case CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE:
      return reply.with<size_t>(core::divideRoundingUp(productOfInput(3), subGroupSize));
    case CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT: {
      const std::size_t threads = core::multiplySaturating(productOfInput(1), subGroupSize);
      const core::Size3 local = core.description().requiredWorkGroupSize.value_or(core::Size3{threads, 1, 1});
      std::vector<size_t> answer(std::clamp<std::size_t>(value ? capacity / sizeof(size_t) : 3, 1, 3));
      if (threads != 0 && core::volumeOf(local) == threads && threads <= maxGroupSizeOf(core))
        std::copy_n(local.begin(), answer.size(), answer.begin());
      return reply.withList(answer);
    }
    case CL_KERNEL_MAX_NUM_SUB_GROUPS:
      return reply.with<size_t>(core::divideRoundingUp(maxGroupSizeOf(core), subGroupSize));
    case CL_KERNEL_COMPILE_NUM_SUB_GROUPS:
      return reply.with<size_t>(0);
    default:
      refuse(CL_INVALID_VALUE);
    }
  });
}
