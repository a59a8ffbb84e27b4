#include "abi/Extensions.h"
#include "base/Wording.h"
#include "runtime/opencl/Objects.h"
#include "runtime/opencl/command_buffers/Extension.h"

#include <algorithm>
#include <cstdio>

using namespace clptx;
using namespace clptx::opencl;

namespace {

using enum cuda::DeviceAttribute;

// Not in every release of Khronos's headers.
constexpr cl_device_info asyncEngineCountNv = 0x4007, pciBusIdNv = 0x4008, pciSlotIdNv = 0x4009,
                         pciDomainIdNv = 0x400A;
constexpr cl_device_info singleAtomicCapabilities = 0x4231, doubleAtomicCapabilities = 0x4232,
                         halfAtomicCapabilities = 0x4233;
constexpr cl_bitfield globalAndLocalAddMinMax = 0x6 | 0x6 << 16;

constexpr cl_uint nvidiaVendorId = 0x10DE;

/// Those that add nothing to the kernel languages.
constexpr std::string_view apiExtensions[] = {"cl_ext_cxx_for_opencl",
                                              "cl_khr_command_buffer",
                                              "cl_khr_command_buffer_mutable_dispatch",
                                              "cl_khr_device_uuid",
                                              "cl_khr_icd",
                                              "cl_khr_pci_bus_info",
                                              "cl_nv_copy_opts",
                                              "cl_nv_create_buffer",
                                              "cl_nv_device_attribute_query",
                                              "cl_nv_kernel_attribute"};

std::vector<std::string_view> languageNames(bool ofFeatures) {
  std::vector<std::string_view> names;
  for (const Extension &extension : languageExtensions)
    if (extension.isFeature() == ofFeatures)
      names.push_back(extension.name);
  return names;
}

std::vector<std::string_view> extensions() {
  std::vector<std::string_view> names = languageNames(false);
  names.insert(names.end(), std::begin(apiExtensions), std::end(apiExtensions));
  if (!spirvTranslator().empty())
    names.emplace_back("cl_khr_il_program");
  std::ranges::sort(names);
  return names;
}

std::vector<cl_name_version> withVersion(std::span<const std::string_view> names, cl_version version) {
  std::vector<cl_name_version> list;
  for (const std::string_view name : names)
    name.copy(list
                  .emplace_back(cl_name_version{
                      name.starts_with("cl_khr_command_buffer") ? khr::commandBufferVersion : version, {}})
                  .name,
              CL_NAME_VERSION_MAX_NAME_SIZE - 1);
  return list;
}

std::string extensionText() { return base::joined(extensions(), {}, " "); }

std::vector<cl_name_version> intermediateLanguages() {
  std::vector<cl_name_version> list;
  for (cl_uint minor = 0; minor <= spirv::newestMinorVersion && !spirvTranslator().empty(); ++minor)
    list.push_back({CL_MAKE_VERSION(1, minor, 0), "SPIR-V"});
  return list;
}

bool takesLargeParameters(const core::Device &device) {
  return device.driver().version >= 12010 && device.properties().computeCapability >= 70;
}

// Each of these answers its own group of queries, and returns false for the others.
// NOLINTBEGIN(bugprone-branch-clone): CL_TRUE and the number 1 only look alike.

bool answerIdentity(core::Device &device, cl_device_info name, const Reply &reply) {
  const bool isSimulator = device.driver().isSimulator();
  switch (name) {
  case CL_DEVICE_TYPE:
    reply.with<cl_device_type>(CL_DEVICE_TYPE_GPU);
    break;
  case CL_DEVICE_NAME:
    reply.withText(device.properties().name);
    break;
  case CL_DEVICE_VENDOR:
    reply.withText(isSimulator ? "clptx" : "NVIDIA Corporation");
    break;
  case CL_DEVICE_VENDOR_ID:
    reply.with<cl_uint>(isSimulator ? 0 : nvidiaVendorId);
    break;
  case CL_DRIVER_VERSION:
    reply.withText(CLPTX_VERSION);
    break;
  case CL_DEVICE_PROFILE:
    reply.withText("FULL_PROFILE");
    break;
  case CL_DEVICE_VERSION:
    reply.withText("OpenCL 3.0 clptx");
    break;
  case CL_DEVICE_NUMERIC_VERSION:
    reply.with<cl_version>(CL_MAKE_VERSION(3, 0, 0));
    break;
  // The form for a driver that Khronos has not certified.
  case CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED:
    reply.withText("v0000-01-01-00");
    break;
  case CL_DEVICE_PLATFORM:
    reply.with<cl_platform_id>(thePlatform());
    break;
  case CL_DEVICE_EXTENSIONS:
    reply.withText(extensionText());
    break;
  case CL_DEVICE_EXTENSIONS_WITH_VERSION:
    reply.withList(withVersion(extensions(), CL_MAKE_VERSION(1, 0, 0)));
    break;
  case CL_DEVICE_AVAILABLE:
  case CL_DEVICE_ENDIAN_LITTLE:
  case CL_DEVICE_PREFERRED_INTEROP_USER_SYNC:
    reply.with<cl_bool>(CL_TRUE);
    break;
  case CL_DEVICE_REFERENCE_COUNT:
    reply.with<cl_uint>(1);
    break;
  default:
    return false;
  }
  return true;
}

bool answerLanguage(core::Device &device, cl_device_info name, const Reply &reply) {
  constexpr cl_device_fp_config ieee = CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST |
                                       CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF | CL_FP_FMA;
  constexpr cl_device_atomic_capabilities atomics =
      CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_ORDER_ACQ_REL | CL_DEVICE_ATOMIC_ORDER_SEQ_CST |
      CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP | CL_DEVICE_ATOMIC_SCOPE_DEVICE | CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES;
  switch (name) {
  case CL_DEVICE_COMPILER_AVAILABLE:
  case CL_DEVICE_LINKER_AVAILABLE:
    reply.with<cl_bool>(!core::compilerPath().empty());
    break;
  case CL_DEVICE_IL_VERSION:
    reply.withText(base::joined(
        intermediateLanguages(),
        [](const cl_name_version &il) { return "SPIR-V_1." + std::to_string(CL_VERSION_MINOR(il.version)); },
        " "));
    break;
  case CL_DEVICE_ILS_WITH_VERSION:
    reply.withList(intermediateLanguages());
    break;
  case CL_DEVICE_OPENCL_C_VERSION:
    reply.withText("OpenCL C 1.2 clptx");
    break;
  case CL_DEVICE_OPENCL_C_ALL_VERSIONS:
    reply.withList(std::vector<cl_name_version>{{CL_MAKE_VERSION(1, 0, 0), "OpenCL C"},
                                                {CL_MAKE_VERSION(1, 1, 0), "OpenCL C"},
                                                {CL_MAKE_VERSION(1, 2, 0), "OpenCL C"},
                                                {CL_MAKE_VERSION(3, 0, 0), "OpenCL C"}});
    break;
  case CL_DEVICE_OPENCL_C_FEATURES:
    reply.withList(withVersion(languageNames(true), CL_MAKE_VERSION(3, 0, 0)));
    break;
  // The version that -cl-std=CLC++ selects.
  case CL_DEVICE_CXX_FOR_OPENCL_NUMERIC_VERSION_EXT:
    reply.with<cl_version>(CL_MAKE_VERSION(1, 0, 0));
    break;
  case CL_DEVICE_SINGLE_FP_CONFIG:
    reply.with<cl_device_fp_config>(ieee | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT);
    break;
  case CL_DEVICE_DOUBLE_FP_CONFIG:
  case CL_DEVICE_HALF_FP_CONFIG:
    reply.with<cl_device_fp_config>(ieee);
    break;
  case CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES:
    reply.with<cl_device_atomic_capabilities>(atomics);
    break;
  case CL_DEVICE_ATOMIC_FENCE_CAPABILITIES:
    reply.with<cl_device_atomic_capabilities>(atomics | CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM);
    break;
  case singleAtomicCapabilities:
  case doubleAtomicCapabilities:
    reply.with<cl_bitfield>(globalAndLocalAddMinMax);
    break;
  case halfAtomicCapabilities:
    reply.with<cl_bitfield>(0);
    break;
  case CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR:
    reply.with<cl_bitfield>(CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED_KHR |
                            CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_KHR);
    break;
  case CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT_KHR:
  case CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED_KHR: {
    const cl_bool hasInstruction = device.properties().computeCapability >= 61;
    reply.with<cl_device_integer_dot_product_acceleration_properties_khr>(
        {hasInstruction, hasInstruction, hasInstruction, CL_FALSE, CL_FALSE, CL_FALSE});
    break;
  }
  case CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT:
  case CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT:
  case CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT:
  case CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS:
    reply.with<cl_bool>(CL_TRUE);
    break;
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR:
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT:
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT:
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG:
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT:
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE:
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR:
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT:
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_INT:
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG:
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT:
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE:
    reply.with<cl_uint>(1);
    break;
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF:
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF:
    reply.with<cl_uint>(2);
    break;
  default:
    return false;
  }
  return true;
}

bool answerExecution(core::Device &device, cl_device_info name, const Reply &reply) {
  const core::DeviceProperties &properties = device.properties();
  switch (name) {
  case CL_DEVICE_MAX_COMPUTE_UNITS:
    reply.with<cl_uint>(properties.multiprocessors);
    break;
  case CL_DEVICE_MAX_CLOCK_FREQUENCY:
    reply.with<cl_uint>(device.attribute(ClockRate) / 1000);
    break;
  case CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS:
    reply.with<cl_uint>(3);
    break;
  case CL_DEVICE_MAX_WORK_ITEM_SIZES:
    reply.with<core::Size3>(properties.maxBlock);
    break;
  case CL_DEVICE_MAX_WORK_GROUP_SIZE:
    reply.with<size_t>(properties.maxThreads);
    break;
  case CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
    reply.with<size_t>(subGroupSize);
    break;
  case CL_DEVICE_MAX_NUM_SUB_GROUPS:
    reply.with<cl_uint>(properties.maxThreads / subGroupSize);
    break;
  // CUDA's limit, less room for hidden arguments.
  case CL_DEVICE_MAX_PARAMETER_SIZE:
    reply.with<size_t>((takesLargeParameters(device) ? 32764 : 4096) - 512);
    break;
  case CL_DEVICE_PRINTF_BUFFER_SIZE:
    reply.with<size_t>(1 << 20);
    break;
  case CL_DEVICE_PROFILING_TIMER_RESOLUTION:
    reply.with<size_t>(1000);
    break;
  case CL_DEVICE_EXECUTION_CAPABILITIES:
    reply.with<cl_device_exec_capabilities>(CL_EXEC_KERNEL);
    break;
  case CL_DEVICE_QUEUE_ON_HOST_PROPERTIES:
    reply.with<cl_command_queue_properties>(hostQueueFlags);
    break;
  default:
    return false;
  }
  return true;
}

bool answerMemory(core::Device &device, cl_device_info name, const Reply &reply) {
  const core::DeviceProperties &properties = device.properties();
  const auto imageLimit = [&](ImageType type, unsigned dimension) {
    reply.with<size_t>(core::maxImageSize(device, type)[dimension]);
  };
  switch (name) {
  case CL_DEVICE_ADDRESS_BITS:
    reply.with<cl_uint>(64);
    break;
  case CL_DEVICE_GLOBAL_MEM_SIZE:
  case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
    reply.with<cl_ulong>(properties.totalMemory);
    break;
  case CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE:
  case CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE:
    reply.with<size_t>(256 << 20);
    break;
  case CL_DEVICE_GLOBAL_MEM_CACHE_TYPE:
    reply.with<cl_device_mem_cache_type>(CL_READ_WRITE_CACHE);
    break;
  case CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE:
  case CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE:
    reply.with<cl_uint>(128);
    break;
  case CL_DEVICE_GLOBAL_MEM_CACHE_SIZE:
    reply.with<cl_ulong>(device.properties().cacheBytes);
    break;
  case CL_DEVICE_MEM_BASE_ADDR_ALIGN:
    reply.with<cl_uint>(8 * bufferAlignment);
    break;
  case CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE:
    reply.with<cl_ulong>(device.attribute(TotalConstantMemory));
    break;
  case CL_DEVICE_LOCAL_MEM_TYPE:
    reply.with<cl_device_local_mem_type>(CL_LOCAL);
    break;
  case CL_DEVICE_LOCAL_MEM_SIZE:
    reply.with<cl_ulong>(localMemoryBytes);
    break;
  case CL_DEVICE_ERROR_CORRECTION_SUPPORT:
    reply.with<cl_bool>(device.attribute(EccEnabled) != 0);
    break;
  case CL_DEVICE_HOST_UNIFIED_MEMORY:
    reply.with<cl_bool>(device.attribute(Integrated) != 0);
    break;
  case CL_DEVICE_SVM_CAPABILITIES:
    reply.with<cl_device_svm_capabilities>(
        CL_DEVICE_SVM_COARSE_GRAIN_BUFFER | CL_DEVICE_SVM_FINE_GRAIN_BUFFER |
        (properties.capabilities.systemSvm ? CL_DEVICE_SVM_FINE_GRAIN_SYSTEM : 0) |
        (properties.capabilities.svmAtomics ? CL_DEVICE_SVM_ATOMICS : 0));
    break;
  case CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT:
  case CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT:
  case CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT:
    reply.with<cl_uint>(0);
    break;
  case CL_DEVICE_IMAGE_SUPPORT:
    reply.with<cl_bool>(CL_TRUE);
    break;
  case CL_DEVICE_IMAGE_PITCH_ALIGNMENT:
  case CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT:
    reply.with<cl_uint>(1);
    break;
  case CL_DEVICE_MAX_READ_IMAGE_ARGS:
    reply.with<cl_uint>(takesLargeParameters(device) ? 256 : 128);
    break;
  case CL_DEVICE_MAX_CONSTANT_ARGS:
  case CL_DEVICE_MAX_WRITE_IMAGE_ARGS:
  case CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS:
    reply.with<cl_uint>(64);
    break;
  case CL_DEVICE_MAX_SAMPLERS:
    reply.with<cl_uint>(32);
    break;
  case CL_DEVICE_IMAGE2D_MAX_WIDTH:
    imageLimit(ImageType::Image2d, 0);
    break;
  case CL_DEVICE_IMAGE2D_MAX_HEIGHT:
    imageLimit(ImageType::Image2d, 1);
    break;
  case CL_DEVICE_IMAGE3D_MAX_WIDTH:
    imageLimit(ImageType::Image3d, 0);
    break;
  case CL_DEVICE_IMAGE3D_MAX_HEIGHT:
    imageLimit(ImageType::Image3d, 1);
    break;
  case CL_DEVICE_IMAGE3D_MAX_DEPTH:
    imageLimit(ImageType::Image3d, 2);
    break;
  case CL_DEVICE_IMAGE_MAX_BUFFER_SIZE:
    imageLimit(ImageType::Image1dBuffer, 0);
    break;
  case CL_DEVICE_IMAGE_MAX_ARRAY_SIZE:
    imageLimit(ImageType::Image2dArray, 2);
    break;
  default:
    return false;
  }
  return true;
}

bool answerNvidia(core::Device &device, cl_device_info name, const Reply &reply) {
  constexpr std::pair<cl_device_info, cuda::DeviceAttribute> attributes[] = {
      {CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, ComputeCapabilityMajor},
      {CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV, ComputeCapabilityMinor},
      {CL_DEVICE_REGISTERS_PER_BLOCK_NV, MaxRegistersPerBlock},
      {CL_DEVICE_WARP_SIZE_NV, WarpSize},
      {CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV, KernelExecTimeout},
      {CL_DEVICE_INTEGRATED_MEMORY_NV, Integrated},
      {asyncEngineCountNv, AsyncEngineCount},
      {pciBusIdNv, PciBusId},
      {pciSlotIdNv, PciDeviceId},
      {pciDomainIdNv, PciDomainId}};
  const auto *known = std::ranges::find(attributes, name, [](const auto &entry) { return entry.first; });
  if (known != std::end(attributes))
    reply.with<cl_uint>(device.attribute(known->second));
  else if (name == CL_DEVICE_GPU_OVERLAP_NV)
    reply.with<cl_bool>(device.attribute(AsyncEngineCount) != 0);
  else
    return false;
  return true;
}

// Programs match a device to NVML's or CUDA's by these.
bool answerLocation(core::Device &device, cl_device_info name, const Reply &reply) {
  using Uuid = std::array<char, CL_UUID_SIZE_KHR>;
  const auto number = [&](cuda::DeviceAttribute which) {
    return static_cast<cl_uint>(device.attribute(which));
  };
  switch (name) {
  case CL_DEVICE_PCI_BUS_INFO_KHR:
    reply.with<cl_device_pci_bus_info_khr>({number(PciDomainId), number(PciBusId), number(PciDeviceId), 0});
    break;
  case CL_DEVICE_UUID_KHR: {
    Uuid uuid{};
    device.check(device.driver().cuDeviceGetUuid(&uuid, device.handle()), "query the device");
    reply.with<Uuid>(uuid);
    break;
  }
  case CL_DRIVER_UUID_KHR: {
    Uuid uuid{};
    std::string_view("clptx " CLPTX_VERSION).copy(uuid.data(), uuid.size());
    reply.with<Uuid>(uuid);
    break;
  }
  // Only Windows has LUIDs.
  case CL_DEVICE_LUID_VALID_KHR:
  case CL_DEVICE_NODE_MASK_KHR:
    reply.with<cl_uint>(0);
    break;
  case CL_DEVICE_LUID_KHR:
    reply.with<std::array<char, CL_LUID_SIZE_KHR>>({});
    break;
  default:
    return false;
  }
  return true;
}

bool answerAbsent(core::Device &, cl_device_info name, const Reply &reply) {
  switch (name) {
  case CL_DEVICE_BUILT_IN_KERNELS:
    reply.withText("");
    break;
  case CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION:
  case CL_DEVICE_PARTITION_TYPE:
    reply.withNothing();
    break;
  case CL_DEVICE_PARENT_DEVICE:
    reply.with<cl_device_id>(nullptr);
    break;
  case CL_DEVICE_PARTITION_PROPERTIES:
    reply.with<cl_device_partition_property>(0);
    break;
  case CL_DEVICE_PARTITION_AFFINITY_DOMAIN:
  case CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES:
  case CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES:
    reply.with<cl_bitfield>(0);
    break;
  case CL_DEVICE_PARTITION_MAX_SUB_DEVICES:
  case CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE:
  case CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE:
  case CL_DEVICE_MAX_ON_DEVICE_QUEUES:
  case CL_DEVICE_MAX_ON_DEVICE_EVENTS:
  case CL_DEVICE_PIPE_SUPPORT:
  case CL_DEVICE_MAX_PIPE_ARGS:
  case CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS:
  case CL_DEVICE_PIPE_MAX_PACKET_SIZE:
    reply.with<cl_uint>(0);
    break;
  default:
    return false;
  }
  return true;
}

// NOLINTEND(bugprone-branch-clone)

} // namespace

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t capacity, void *value, size_t *size) {
  return guarded([&] {
    for (const auto answer : {answerIdentity, answerLanguage, answerExecution, answerMemory, answerNvidia,
                              answerLocation, answerAbsent})
      if (answer(valid(device).core, name, Reply(capacity, value, size)))
        return;
    require(khr::answerCommandBufferQuery(name, Reply(capacity, value, size)), CL_INVALID_VALUE);
  });
}
