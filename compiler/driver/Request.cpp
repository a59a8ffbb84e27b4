#include "abi/CompileProtocol.h"
#include "abi/Overlap.h"
#include "compiler/driver/Compilation.h"
#include "compiler/driver/Driver.h"
#include "compiler/driver/PassRegistry.h"
#include "compiler/output/DriverAssembler.h"
#include "compiler/support/Failure.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MemoryBuffer.h>

using namespace llvm;

namespace clptx {
namespace {

constexpr const char *outputName = "program.ptx";

void checkHeaderName(const std::string &name) {
  if (name.empty() || name.starts_with('/') || StringRef("/" + name + "/").contains("/../") ||
      StringRef(name).contains('\0'))
    throw Failure("the header name '" + name + "' must be a relative path without '..'");
}

Options optionsFor(CompileRequest request) {
  std::map<std::string, std::string> inputs;
  std::vector<std::string> arguments{"-o", outputName};
  if (request.makesObject)
    arguments.emplace_back("-c");
  for (std::string &object : request.objects) {
    arguments.push_back("object" + std::to_string(inputs.size()) + ".bc");
    inputs[arguments.back()] = std::move(object);
  }
  if (request.input == CompileRequest::Input::Text)
    inputs[arguments.emplace_back("-")] = std::move(request.source);
  else if (request.input == CompileRequest::Input::File)
    arguments.push_back(request.source.find_first_of("-@") == 0 ? "./" + request.source : request.source);
  // Last, so that an option that lacks its value cannot swallow one of the above.
  append_range(arguments, request.options);

  const auto pointers = to_vector(map_range(arguments, [](const std::string &text) { return text.c_str(); }));
  Options options = parseOptions(pointers, offSwitches(), Architecture::bestFor(request.computeCapability));
  if (options.action != (request.makesObject ? Action::Object : Action::Compile) ||
      options.emit == Emit::Llvm || options.output != outputName || !options.manifestPath.empty() ||
      !options.headerPath.empty() || options.depfile.wanted)
    throw BadOptions(
        "a build at run time makes a program in memory, so it takes no option that asks for another output");
  for (const CompileRequest::Header &header : request.headers)
    checkHeaderName(header.name);
  options.isAwaited = true;
  // These ask for all the work now, or could mean something else later.
  options.isLazy = request.isLazy && options.action == Action::Compile && options.emit == Emit::Ptx &&
                   options.architectures.size() == 1 && options.specializations.empty() && !options.remarks &&
                   !options.resourceUsage && options.responseFiles.empty();
  if (request.input == CompileRequest::Input::Seed) {
    options.inputIsSeed = true;
    if (!request.wish.kernel.empty())
      options.wish = std::move(request.wish);
    options.inputs.resize(1);
    options.instantiations.clear();
  }
  options.givenInputs = std::move(inputs);
  options.givenHeaders = std::move(request.headers);
  return options;
}

void compile(const Options &options, raw_ostream &log, CompileResult &result) {
  Compilation compilation(options, log);
  if (options.action == Action::Object) {
    result.outputs.push_back(compilation.makeObject());
  } else {
    std::vector<Compiled> modules = compilation.makeModules();
    result.advice = std::move(modules.front().advice);
    result.seed = std::move(modules.front().seed);
    std::vector<ModuleFile> files = moduleFiles(modules, options, log);
    result.manifest = manifest::serialize(describeModules(modules, files, outputName));
    for (ModuleFile &file : files)
      result.outputs.push_back(std::move(file.bytes));
  }
  result.filesRead = compilation.files().read();
  append_range(result.filesMissed, compilation.files().missed());
  // A response file may name others, which nothing lists.
  result.isRepeatable = !compilation.hasReadClock() && options.responseFiles.empty();
}

void prepareForDevice(const CompileRequest &request, CompileResult &result) {
  std::string &module = result.outputs.front();
  if (request.maxOverlappingBlocks != 0) {
    OverlappingModule overlapping = withOverlap(module, request.maxOverlappingBlocks);
    module = std::move(overlapping.ptx);
    result.overlappingEntries = std::move(overlapping.entries);
  }
  if (request.assemblerVersion == 0)
    return;
  if (std::optional<std::string> cubin =
          assembleForDriver(module, request.computeCapability, request.assemblerVersion)) {
    module = std::move(*cubin);
    result.isAssembled = true;
  }
}

} // namespace

void serveRequest() {
  const auto input = MemoryBuffer::getSTDIN();
  if (!input)
    throw Failure("cannot read the request: " + input.getError().message());
  const CompileRequest request = parseRequest((*input)->getBuffer());

  CompileResult result;
  std::string messages;
  raw_string_ostream log(messages);
  const auto fail = [&](CompileResult::Status status, const std::exception &failure) {
    result.status = status;
    if (*failure.what())
      log << "clptx: error: " << failure.what() << "\n";
  };
  try {
    compile(optionsFor(request), log, result);
    prepareForDevice(request, result);
  } catch (const BadOptions &failure) {
    fail(CompileResult::Status::BadOptions, failure);
  } catch (const LinkFailure &failure) {
    fail(CompileResult::Status::LinkFailed, failure);
  } catch (const std::exception &failure) {
    fail(CompileResult::Status::BadSource, failure);
  }
  for (const StringRef part : split(messages, givenRoot))
    result.log += part;
  outs() << serialize(result);
}

} // namespace clptx
