#include "runtime/core/program/Program.h"

#include "abi/ManifestReader.h"
#include "abi/Overlap.h"
#include "abi/Signature.h"
#include "base/Files.h"
#include "base/Hash.h"
#include "base/JsonDocument.h"
#include "runtime/core/device/FaultReporter.h"
#include "runtime/core/device/PrintfMonitor.h"
#include "runtime/core/device/Releases.h"
#include "runtime/core/memory/TransferKernels.h"
#include "runtime/core/queue/Stream.h"

#include <algorithm>
#include <charconv>

namespace clptx::core {
namespace {

using cuda::Result;
using manifest::ModuleKind;

constexpr std::size_t maxModuleBytes = std::size_t{2} << 30;

/// PTX for another architecture, which the driver has the last word on.
constexpr int unlikelyFitness = 1;

/// Higher is better, and zero cannot run.
int fitnessOf(const manifest::Module &module, const Device &device) {
  const std::string_view arch = std::string_view(module.arch).substr(module.arch.find('_') + 1);
  int version = 0;
  std::from_chars(arch.begin(), arch.end(), version);
  version = std::clamp(version, 0, 999);
  const int own = device.properties().computeCapability;
  const bool isSameFamily = version / 10 == own / 10;
  const bool suits =
      version <= own && (!arch.ends_with('a') || version == own) && (!arch.ends_with('f') || isSameFamily);

  switch (module.kind) {
  case ModuleKind::Cubin:
    return suits && (isSameFamily || version == 0) ? 3000 + version : 0;
  case ModuleKind::Fatbin:
    return 2000;
  case ModuleKind::Ptx:
    return suits ? 2 + version : unlikelyFitness;
  }
  return 0;
}

std::string ptxVersionIn(std::string_view ptx) {
  constexpr std::string_view directive = ".version ";
  const std::size_t start = ptx.find(directive);
  if (start == std::string_view::npos)
    return "";
  ptx.remove_prefix(start + directive.size());
  return " " + std::string(ptx.substr(0, ptx.find_first_not_of("0123456789.")));
}

template <class Action> auto asProgramError(Action action) {
  try {
    return action();
  } catch (const base::Error &error) {
    throw Error(Code::InvalidProgram, error.what());
  }
}

} // namespace

std::shared_ptr<Program> Program::loadFile(Device &device, const std::string &manifestPath) {
  return asProgramError([&] {
    auto program =
        std::make_shared<Program>(device, base::readFile(manifestPath, base::maxJsonBytes), manifestPath);
    program->loadBestModule([&](std::size_t index) {
      return base::readFile(base::pathBeside(manifestPath, program->manifest_->modules[index].path),
                            maxModuleBytes);
    });
    program->tuning_ = manifest::readTuning(manifestPath, device.properties().name, *program->manifest_);
    return program;
  });
}

std::shared_ptr<Program> Program::load(Device &device, std::string_view manifestText,
                                       std::span<const std::string_view> modules) {
  return asProgramError([&] {
    auto program = std::make_shared<Program>(device, manifestText, "<manifest>");
    if (const std::size_t listed = program->manifest_->modules.size(); modules.size() != listed)
      throw Error(Code::InvalidArgument, "the manifest lists " + std::to_string(listed) + " modules, but " +
                                             std::to_string(modules.size()) + " were given");
    program->loadBestModule([&](std::size_t index) { return std::string(modules[index]); });
    return program;
  });
}

void Program::loadMachineCode(const MachineCode &code) {
  chosen_ = &manifest_->modules.front();
  overlappingEntries_ = code.overlappingEntries;
  const Device::Scope scope(device_);
  cuda::Module module = nullptr;
  device_.check(device_.driver().cuModuleLoadDataEx(&module, code.image.c_str(), 0, nullptr, nullptr),
                "load a variant");
  module_ = module;
}

Program::Program(Device &device, std::string_view manifestText, std::string origin)
    : device_(device), origin_(std::move(origin)),
      manifest_(std::make_shared<manifest::Manifest>(manifest::parse(manifestText, origin_))) {
  if (manifest_->compiler.empty())
    for (const std::string &warning : manifest::findMisspeltKeys(manifestText, origin_))
      warnings_ += warning + "\n";
  for (const manifest::Kernel &kernel : manifest_->kernels)
    kernels_[kernel.name].description = &kernel;
}

Program::~Program() {
  if (!module_)
    return;
  ignoringErrors([&] {
    const Device::Scope scope(device_);
    for (const std::shared_ptr<Stream> &stream : device_.streams())
      stream->markAllLaunches();
  });
  device_.releases().add([&device = device_, module = module_, manifest = manifest_] {
    for (const std::shared_ptr<Stream> &stream : device.streams())
      stream->forget(module);
    device.printing().forget(module);
    device.faults().removeEntriesOf(*manifest);
    device.driver().cuModuleUnload(module);
  });
}

void Program::failMismatch(const std::string &detail) const {
  throw Error(Code::InvalidProgram, chosen_->path + " does not match " + origin_ + ": " + detail);
}

void Program::loadBestModule(const ModuleReader &read) {
  std::vector<std::pair<int, std::size_t>> candidates;
  std::string listed;
  for (std::size_t index = 0; index < manifest_->modules.size(); ++index) {
    const manifest::Module &module = manifest_->modules[index];
    listed += (listed.empty() ? "" : ", ") + module.path + " (" + module.arch + ")";
    if (const int fitness = fitnessOf(module, device_))
      candidates.emplace_back(-fitness, index);
  }
  const auto failWithoutModule = [&] {
    throw Error(Code::InvalidProgram, origin_ + " has no module for " + device_.properties().name +
                                          ", only " + listed + "; compile with --emit=ptx --arch=sm_" +
                                          std::to_string(device_.properties().computeCapability));
  };
  if (candidates.empty())
    failWithoutModule();
  std::ranges::sort(candidates);
  const auto isLikelyPtx = [&](const auto &candidate) {
    return candidate.first != -unlikelyFitness &&
           manifest_->modules[candidate.second].kind == ModuleKind::Ptx;
  };
  if (std::ranges::any_of(candidates, isLikelyPtx))
    std::erase_if(candidates, [](const auto &candidate) { return candidate.first == -unlikelyFitness; });

  const Device::Scope scope(device_);
  const bool prints = std::ranges::any_of(manifest_->kernels, &manifest::Kernel::prints);
  if (prints)
    device_.printing().prepare();
  for (const auto &candidate : candidates) {
    chosen_ = &manifest_->modules[candidate.second];
    const std::string bytes = read(candidate.second);
    if (chosen_->hash.starts_with("xxh64:") && chosen_->hash != base::hashOf(bytes))
      failMismatch(
          "its hash differs, so one of the two was changed or comes from another build; compile again");
    try {
      loadModule(bytes);
      break;
    } catch (const Error &error) {
      // The driver may be too old for this module and still take the next.
      if (error.code() == Code::InvalidProgram && candidate.first == -unlikelyFitness)
        failWithoutModule();
      if (error.code() != Code::InvalidProgram || &candidate == &candidates.back())
        throw;
    }
  }
  if (prints)
    device_.printing().watch(module_);
  if (chosen_->kind == ModuleKind::Ptx)
    device_.transferKernels().load();
  runConstructor();
}

void Program::loadModule(const std::string &bytes) {
  const Driver &driver = device_.driver();
  std::string log(8192, '\0');
  JitOptions options(driver, bytes);
  options.add(cuda::JitOption::ErrorLogBuffer, log.data());
  options.add(cuda::JitOption::ErrorLogBufferSizeBytes, reinterpret_cast<void *>(log.size() - 1));
  // Hand-written PTX may order its launches in a way of its own.
  const bool mayOverlap = device_.properties().overlapsLaunches && chosen_->kind == ModuleKind::Ptx &&
                          !manifest_->compiler.empty();
  OverlappingModule overlapping =
      mayOverlap ? withOverlap(bytes, device_.properties().maxOverlappingBlocks) : OverlappingModule{};
  cuda::Module module = nullptr;
  const Result result =
      driver.cuModuleLoadDataEx(&module, (mayOverlap ? overlapping.ptx : bytes).c_str(), options.names.size(),
                                options.names.data(), options.values.data());
  if (result == Result::Success) {
    module_ = module;
    overlappingEntries_ = std::move(overlapping.entries);
    return;
  }
  if (isFault(result) || result == Result::OutOfMemory)
    device_.fail(result, "load " + chosen_->path);

  log.resize(log.find('\0'));
  std::string problem;
  if (result == Result::UnsupportedPtxVersion)
    problem = chosen_->path + " is PTX" + ptxVersionIn(bytes) +
              ", too new for this driver, which supports CUDA " + driver.versionText() +
              "; update the driver, or compile for an older --arch";
  else if (result == Result::NoBinaryForGpu)
    problem = chosen_->path + " holds no code for " + device_.properties().name +
              "; compile with --emit=ptx --arch=sm_" + std::to_string(device_.properties().computeCapability);
  else
    problem =
        "cannot load " + chosen_->path + ": " + driver.describe(result) + (log.empty() ? "" : "\n" + log);
  throw Error(Code::InvalidProgram, problem, static_cast<int>(result));
}

void Program::runConstructor() {
  if (manifest_->constructor.empty())
    return;
  const cuda::Function entry = function(manifest_->constructor);
  const auto stream = std::make_shared<Stream>(device_, Batching::Off);
  device_.addStream(stream);
  device_.check(
      device_.driver().cuLaunchKernel(entry, 1, 1, 1, 1, 1, 1, 0, stream->handle(), nullptr, nullptr),
      "construct the program-scope objects");
  stream->log().add({&device_.faults().intern(manifest_->constructor), {1, 1, 1}, 1});
  stream->wait();
}

cuda::Function Program::function(const std::string &entry) {
  cuda::Function function = nullptr;
  const Result result = device_.driver().cuModuleGetFunction(&function, module_, entry.c_str());
  if (result == Result::NotFound)
    failMismatch("it has no entry named '" + entry + "'");
  device_.check(result, "load a kernel");
  return function;
}

std::vector<manifest::TunedLaunch> Program::tuningOf(const std::string &kernel) const {
  std::vector<manifest::TunedLaunch> launches = tuning_;
  std::erase_if(launches, [&](const manifest::TunedLaunch &launch) { return launch.kernel != kernel; });
  return launches;
}

std::shared_ptr<const Kernel> Program::kernel(std::string_view name) {
  const auto found = kernels_.find(name);
  if (found == kernels_.end())
    throw Error(Code::UnknownKernel, origin_ + " " + manifest::describeUnknownKernel(*manifest_, name));
  Slot &slot = found->second;
  const std::scoped_lock lock(mutex_);
  if (!slot.kernel) {
    auto kernel = std::make_unique<Kernel>(*this, *slot.description);
    if (makeAdviser_)
      kernel->setAdviser(makeAdviser_(*kernel));
    slot.kernel = std::move(kernel);
  }
  return slot.kernel->share();
}

} // namespace clptx::core
