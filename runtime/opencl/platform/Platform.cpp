#include "runtime/build/learning/Backlog.h"
#include "runtime/opencl/Objects.h"
#include "runtime/opencl/command_buffers/Extension.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>

using namespace clptx;
using namespace clptx::opencl;

cl_platform_id opencl::thePlatform() {
  static auto *platform = new _cl_platform_id;
  return platform;
}

namespace {

std::vector<cl_device_id> findDevices() {
  core::backlog::start();
  std::vector<cl_device_id> devices;
  try {
    for (const core::DeviceName &name : core::devicesNamedBy(core::selectorFromEnvironment("gpu")))
      devices.push_back(new _cl_device_id(core::Device::open(name)));
  } catch (const Error &error) {
    // A machine without a GPU is no news to programs that only list the platforms.
    if (const char *wanted = std::getenv("CLPTX_DEVICE"); wanted && *wanted)
      std::fprintf(stderr, "clptx: %s\n", error.what());
  }
  return devices;
}

std::string vendor() {
  const char *wanted = std::getenv("CLPTX_PLATFORM_VENDOR");
  return wanted && *wanted ? wanted : "clptx";
}

} // namespace

const std::string &opencl::spirvTranslator() {
  static const auto &path = *new std::string(spirv::findTranslator(core::compilerPath()));
  return path;
}

std::span<const cl_device_id> opencl::devicesOfType(cl_device_type types) {
  constexpr cl_device_type known = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU |
                                   CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CUSTOM;
  require(types == CL_DEVICE_TYPE_ALL || (types != 0 && (types & ~known) == 0), CL_INVALID_DEVICE_TYPE);
  require(types & (CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_GPU), CL_DEVICE_NOT_FOUND);
  static const auto &devices = *new std::vector(findDevices());
  require(!devices.empty(), CL_DEVICE_NOT_FOUND);
  return std::span(devices).first(types & CL_DEVICE_TYPE_GPU ? devices.size() : 1);
}

std::vector<cl_device_id> opencl::checkedDevices(cl_uint count, const cl_device_id *list,
                                                 std::span<const cl_device_id> known) {
  require((count == 0) == (list == nullptr), CL_INVALID_VALUE);
  std::vector<cl_device_id> devices;
  for (const cl_device_id device : list ? std::span(list, count) : known) {
    require(std::ranges::count(known, device) != 0, CL_INVALID_DEVICE);
    if (std::ranges::count(devices, device) == 0)
      devices.push_back(device);
  }
  return devices;
}

cl_int clGetPlatformIDs(cl_uint capacity, cl_platform_id *platforms, cl_uint *count) {
  return guarded([&] {
    require(platforms ? capacity != 0 : count != nullptr, CL_INVALID_VALUE);
    if (platforms)
      *platforms = thePlatform();
    if (count)
      *count = 1;
  });
}

cl_int clIcdGetPlatformIDsKHR(cl_uint capacity, cl_platform_id *platforms, cl_uint *count) {
  return clGetPlatformIDs(capacity, platforms, count);
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t capacity, void *value,
                         size_t *size) {
  return guarded([&, reply = Reply(capacity, value, size)] {
    require(!platform || platform == thePlatform(), CL_INVALID_PLATFORM);
    switch (name) {
    case CL_PLATFORM_PROFILE:
      return reply.withText("FULL_PROFILE");
    case CL_PLATFORM_VERSION:
      return reply.withText("OpenCL 3.0 clptx " CLPTX_VERSION);
    case CL_PLATFORM_NUMERIC_VERSION:
      return reply.with<cl_version>(CL_MAKE_VERSION(3, 0, 0));
    case CL_PLATFORM_NAME:
      return reply.withText("clptx");
    case CL_PLATFORM_VENDOR:
      return reply.withText(vendor());
    case CL_PLATFORM_EXTENSIONS:
      return reply.withText("cl_khr_icd");
    case CL_PLATFORM_EXTENSIONS_WITH_VERSION:
      return reply.with<cl_name_version>({CL_MAKE_VERSION(1, 0, 0), "cl_khr_icd"});
    case CL_PLATFORM_HOST_TIMER_RESOLUTION:
      return reply.with<cl_ulong>(1);
    case CL_PLATFORM_ICD_SUFFIX_KHR:
      return reply.withText("CLPTX");
    default:
      refuse(CL_INVALID_VALUE);
    }
  });
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type types, cl_uint capacity, cl_device_id *devices,
                      cl_uint *count) {
  return guarded([&] {
    require(!platform || platform == thePlatform(), CL_INVALID_PLATFORM);
    require(devices ? capacity != 0 : count != nullptr, CL_INVALID_VALUE);
    if (count)
      *count = 0;
    const std::span<const cl_device_id> found = devicesOfType(types);
    if (devices)
      std::copy_n(found.begin(), std::min<std::size_t>(capacity, found.size()), devices);
    if (count)
      *count = found.size();
  });
}

cl_int clRetainDevice(cl_device_id device) { return isValid(device) ? CL_SUCCESS : CL_INVALID_DEVICE; }
cl_int clReleaseDevice(cl_device_id device) { return clRetainDevice(device); }

// Events are timed on the host's clock, so the two timers are one.
cl_int clGetDeviceAndHostTimer(cl_device_id device, cl_ulong *deviceTime, cl_ulong *hostTime) {
  return guarded([&] {
    valid(device);
    require(deviceTime && hostTime, CL_INVALID_VALUE);
    *deviceTime = *hostTime = core::nowInNanoseconds();
  });
}

cl_int clGetHostTimer(cl_device_id device, cl_ulong *hostTime) {
  return clGetDeviceAndHostTimer(device, hostTime, hostTime);
}

cl_int clUnloadCompiler() { return CL_SUCCESS; }
cl_int clUnloadPlatformCompiler(cl_platform_id platform) {
  return isValid(platform) ? CL_SUCCESS : CL_INVALID_PLATFORM;
}

void *clGetExtensionFunctionAddress(const char *name) {
  const std::pair<std::string_view, void *> functions[] = {
      {"clIcdGetPlatformIDsKHR", reinterpret_cast<void *>(clIcdGetPlatformIDsKHR)},
      {"clCreateProgramWithILKHR", reinterpret_cast<void *>(clCreateProgramWithIL)},
      {"clGetKernelSubGroupInfoKHR", reinterpret_cast<void *>(clGetKernelSubGroupInfo)}};
  for (const auto &[known, address] : functions)
    if (name && known == name)
      return address;
  if (void *function = name ? findNvidiaFunction(name) : nullptr)
    return function;
  return name ? khr::findCommandBufferFunction(name) : nullptr;
}

void *clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char *name) {
  return isValid(platform) ? clGetExtensionFunctionAddress(name) : nullptr;
}
