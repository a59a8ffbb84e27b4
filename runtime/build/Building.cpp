#include "runtime/build/Building.h"

#include "runtime/build/CompileCache.h"
#include "runtime/build/OptionText.h"
#include "runtime/build/learning/School.h"
#include "runtime/core/memory/TransferKernels.h"

#include <cstdlib>
#include <utility>

namespace clptx::core {
namespace {

/// The entry's outputs are the build's options. A manifest holds the hash of its module, unless that was
/// edited.
CompileCache seedCache(const std::string &manifest, unsigned computeCapability) {
  return CompileCache({"seed", compilerIdentity(), manifest, std::to_string(computeCapability)});
}

} // namespace

CompileRequest completeRequest(const Device &device, CompileRequest request) {
  if (const char *text = std::getenv("CLPTX_OPTIONS")) {
    const auto more = splitOptions(text);
    if (!more)
      throw Error(Code::InvalidArgument, "a quote in CLPTX_OPTIONS is not closed");
    request.options.insert(request.options.end(), more->begin(), more->end());
  }
  request.computeCapability = device.properties().computeCapability;
  request.isLazy = !request.makesObject && adaptationFromEnvironment() != Adaptation::Off;
  return request;
}

CompileResult compileFor(Device &device, const CompileRequest &request) {
  return compile(request, [&] {
    if (!request.makesObject)
      device.transferKernels().load();
  });
}

std::shared_ptr<Program> loadBuilt(Device &device, const CompileRequest &request,
                                   const CompileResult &result) {
  auto program = Program::load(device, result.manifest,
                               std::vector<std::string_view>(result.outputs.begin(), result.outputs.end()));
  School::enrol(*program, result.advice,
                {.input = CompileRequest::Input::Seed,
                 .objects = {result.seed},
                 .options = request.options,
                 .computeCapability = request.computeCapability});
  return program;
}

CompileResult completeBuild(CompileRequest request, const CompileResult &lazy) {
  request.isLazy = false;
  request.input = CompileRequest::Input::Seed;
  request.source.clear();
  request.objects = {lazy.seed};
  CompileResult whole = compile(request);
  if (whole.status != CompileResult::Status::Success)
    throw Error(Code::BuildFailed, whole.log);
  seedCache(whole.manifest, request.computeCapability)
      .store({.outputs = request.options, .advice = lazy.advice, .seed = lazy.seed});
  return {.log = lazy.log, .manifest = std::move(whole.manifest), .outputs = std::move(whole.outputs)};
}

std::shared_ptr<Program> loadBinary(Device &device, const CompileResult &binary) {
  CompileRequest request{.computeCapability = static_cast<unsigned>(device.properties().computeCapability)};
  CompileResult result;
  if (adaptationFromEnvironment() != Adaptation::Off)
    result = seedCache(binary.manifest, request.computeCapability).find().value_or(result);
  request.options = std::exchange(result.outputs, binary.outputs);
  result.manifest = binary.manifest;
  return loadBuilt(device, request, result);
}

std::shared_ptr<Program> learning(std::shared_ptr<Program> program) {
  School::enrol(*program, {}, {});
  return program;
}

} // namespace clptx::core
