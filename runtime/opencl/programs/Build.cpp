#include "runtime/opencl/programs/Build.h"

#include "runtime/build/Building.h"
#include "runtime/build/OptionText.h"
#include "runtime/opencl/programs/ResourceLog.h"

#include <algorithm>

namespace clptx::opencl {

Build::Build(_cl_program &program, const std::vector<cl_device_id> &devices, const char *options)
    : program_(program) {
  const std::scoped_lock lock(program.mutex);
  require(program.kernelCount == 0, CL_INVALID_OPERATION);
  for (const cl_device_id device : devices) {
    targets_.push_back(&program.on(device));
    require(targets_.back()->status != CL_BUILD_IN_PROGRESS, CL_INVALID_OPERATION);
  }
  for (DeviceProgram *target : targets_) {
    target->status = CL_BUILD_IN_PROGRESS;
    target->options = options ? options : "";
    if (program.startsAfresh()) {
      target->core.reset();
      target->lazyRequest.reset();
      target->hasArgInfo = false;
    }
    target->hasArgInfo |= target->options.find("-cl-kernel-arg-info") != std::string::npos;
  }
}

Build::~Build() {
  const std::scoped_lock lock(program_.mutex);
  for (DeviceProgram *target : targets_)
    if (target->status == CL_BUILD_IN_PROGRESS)
      target->status = CL_BUILD_ERROR;
}

cl_int Build::run(_cl_program &program, const std::vector<cl_device_id> &devices, const char *options,
                  const std::function<cl_int(Build &, DeviceProgram &)> &step) {
  Build build(program, devices, options);
  cl_int first = CL_SUCCESS;
  for (DeviceProgram *target : build.targets_)
    if (const cl_int code = step(build, *target); first == CL_SUCCESS)
      first = code;
  return first;
}

cl_int Build::compile(DeviceProgram &target, const Stage &stage, CompileRequest request,
                      cl_program_binary_type type) {
  const auto options = core::splitOptions(target.options);
  if (!options)
    return fail(target, "error: a quote in the options is not closed\n", stage.invalidOptions);
  if (std::ranges::count(*options, "-create-library") != 0) {
    if (&stage != &linking)
      return fail(target, "error: -create-library is only for linking\n", stage.invalidOptions);
    type = CL_PROGRAM_BINARY_TYPE_LIBRARY;
  } else if (std::ranges::count(*options, "-enable-link-options") != 0) {
    return fail(target, "error: -enable-link-options needs -create-library\n", stage.invalidOptions);
  }
  request.options.insert(request.options.end(), options->begin(), options->end());
  request.makesObject = type != CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
  request = core::completeRequest(target.device->core, std::move(request));
  require(!core::compilerPath().empty(),
          &stage == &linking ? CL_LINKER_NOT_AVAILABLE : CL_COMPILER_NOT_AVAILABLE);

  const auto [known, isNew] = results_.try_emplace(targets_.size() > 1 ? serialize(request) : "");
  if (isNew)
    known->second = core::compileFor(target.device->core, request);
  const CompileResult &result = known->second;
  using enum CompileResult::Status;
  if (result.status == Success)
    return finish(target, result, type, stage.failure, std::move(request));
  return fail(target, result.log, result.status == BadOptions ? stage.invalidOptions : stage.failure);
}

cl_int Build::finish(DeviceProgram &target, CompileResult compiled, cl_program_binary_type type,
                     cl_int failureCode, CompileRequest request) {
  std::shared_ptr<core::Program> loaded;
  try {
    if (type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE)
      loaded = target.core ? target.core : core::loadBuilt(target.device->core, request, compiled);
    if (loaded && target.options.find("-cl-nv-verbose") != std::string::npos)
      compiled.log += describeResources(*loaded);
  } catch (const Error &error) {
    return fail(target, compiled.log + "error: " + error.what() + "\n", failureCode);
  }
  const std::scoped_lock lock(program_.mutex);
  if (!compiled.seed.empty())
    target.lazyRequest = std::move(request);
  target.compiled = std::move(compiled);
  target.core = std::move(loaded);
  target.binaryType = type;
  target.status = CL_BUILD_SUCCESS;
  return CL_SUCCESS;
}

cl_int Build::fail(DeviceProgram &target, std::string log, cl_int code) {
  const std::scoped_lock lock(program_.mutex);
  target.compiled.log = std::move(log);
  if (program_.startsAfresh())
    target.binaryType = CL_PROGRAM_BINARY_TYPE_NONE;
  return code;
}

} // namespace clptx::opencl
