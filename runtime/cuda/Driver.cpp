#include "runtime/cuda/Driver.h"

#include "runtime/cuda/Prefix.h"

#include <clptx/error.hpp>

#include <cstdlib>
#include <dlfcn.h>

namespace clptx::core {
namespace {

using cuda::Result;

[[noreturn]] void failToStart(const std::string &reason, Result result = Result::Success) {
  throw Error(Error::Code::NoDevice, reason, static_cast<int>(result));
}

template <class Function>
bool resolve(cuda::GetProcAddress source, Function &target, const char *name, int version) {
  void *address = nullptr;
  int status = 0;
  if (source(name, &address, version, 0, &status) == Result::Success)
    target = reinterpret_cast<Function>(address);
  return target != nullptr;
}

cuda::GetProcAddress openLibrary(const std::string &path, const std::string &whenMissing) {
  void *library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!library)
    failToStart(whenMissing + " (" + dlerror() + ")");
  void *entry = dlsym(library, "cuGetProcAddress_v2");
  if (!entry)
    failToStart("the NVIDIA driver is too old: clptx needs one for CUDA 12.0 (release 525) or later");
  return reinterpret_cast<cuda::GetProcAddress>(entry);
}

} // namespace

void Driver::allowSystemMemory() const {
  if (clptxSimAllowSystemMemory)
    clptxSimAllowSystemMemory(1);
}

void Driver::allowWholeWordLoads(cuda::Function function) const {
  if (clptxSimAllowWholeWords)
    clptxSimAllowWholeWords(function);
}

void Driver::watch(cuda::Function function, sim::Watcher watcher, void *data) const {
  if (clptxSimWatch)
    clptxSimWatch(function, watcher, data);
}

std::unique_ptr<sim::Fault> Driver::exactFault() const {
  auto fault = std::make_unique<sim::Fault>();
  return clptxSimGetFault && clptxSimGetFault(fault.get()) == Result::Success ? std::move(fault) : nullptr;
}

std::string Driver::describe(Result result) const {
  const char *text = nullptr;
  if (clptxSimExplainError && clptxSimExplainError(&text) == Result::Success && *text)
    return text;
  if (cuGetErrorString(result, &text) != Result::Success || !text)
    text = "unknown error";
  return std::string(text) + " (CUDA error " + std::to_string(static_cast<int>(result)) + ")";
}

std::string Driver::versionText() const {
  return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

Driver Driver::start(cuda::GetProcAddress getProcAddress) {
  Driver driver;
#define CLPTX_REQUIRE(name, version, parameters)                                                             \
  if (!resolve(getProcAddress, driver.name, #name, version))                                                 \
    failToStart("the NVIDIA driver lacks " #name "; clptx needs one for CUDA 12.0 (release 525) or later");
#define CLPTX_TRY(name, version, parameters) resolve(getProcAddress, driver.name, #name, version);
#define CLPTX_TRY_SIMULATOR(name, parameters) resolve(getProcAddress, driver.name, #name, 2000);
  CLPTX_REQUIRED_DRIVER_CALLS(CLPTX_REQUIRE)
  CLPTX_OPTIONAL_DRIVER_CALLS(CLPTX_TRY)
  CLPTX_SIMULATOR_CALLS(CLPTX_TRY_SIMULATOR)

  Result result = driver.cuInit(0);
  if (result == Result::Success)
    result = driver.cuDriverGetVersion(&driver.version);
  if (result == Result::Success)
    result = driver.cuDeviceGetCount(&driver.deviceCount);
  if (result == Result::StubLibrary)
    failToStart("no NVIDIA driver is installed: libcuda.so.1 is only the CUDA toolkit's stub", result);
  if (result == Result::NoDevice || (result == Result::Success && driver.deviceCount == 0))
    failToStart(std::string("the NVIDIA driver is installed, but finds no GPU") +
                    (std::getenv("CUDA_VISIBLE_DEVICES") ? " (CUDA_VISIBLE_DEVICES is set)" : ""),
                result);
  if (result != Result::Success)
    failToStart("the NVIDIA driver cannot start: " + driver.describe(result), result);
  return driver;
}

const Driver &Driver::gpu() {
  static const Driver driver = start(openLibrary("libcuda.so.1", "no NVIDIA driver is installed"));
  return driver;
}

const Driver &Driver::simulator() {
  static const Driver driver = [] {
    const std::string name = "libclptx_sim.so", path = findInPrefix("lib", name);
    return start(openLibrary(path.empty() ? name : path, "the simulator is not installed beside libclptx"));
  }();
  return driver;
}

} // namespace clptx::core
