#include "compiler/driver/Compilation.h"

#include "abi/Spirv.h"
#include "compiler/codegen/CodeGenerator.h"
#include "compiler/driver/Parts.h"
#include "compiler/driver/PassRegistry.h"
#include "compiler/link/Linking.h"
#include "compiler/spirv/SpirvInput.h"
#include "compiler/support/Failure.h"

#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/LLVMContext.h>

using namespace llvm;

namespace clptx {
namespace {

std::unique_ptr<LLVMContext> makeContext(const Options &options, Diagnostics &diagnostics) {
  auto context = std::make_unique<LLVMContext>();
  context->setDiscardValueNames(options.emit != Emit::Llvm);
  context->setDiagnosticHandlerCallBack(
      [](const DiagnosticInfo *info, void *sink) { static_cast<Diagnostics *>(sink)->report(*info); },
      &diagnostics);
  return context;
}

/// Takes the inputs through the pipeline for one architecture.
class Target {
public:
  Target(const Options &options, const Architecture &architecture, Diagnostics &diagnostics)
      : options_(options), architecture_(architecture), diagnostics_(diagnostics),
        context_(makeContext(options, diagnostics)), generator_(architecture, options.optLevel),
        passes_(generator_.machine(), options.optLevel) {}

  /// Compiles every source, and links the results with the objects among the inputs.
  Program load(SourceFiles &files, Frontend &frontend) {
    std::vector<Program> objects;
    bool failed = false;
    for (const std::string &input : options_.inputs) {
      if (isObject(files.bytesOf(input))) {
        objects.push_back(readObject(input, files.bytesOf(input), *context_));
      } else if (spirv::looksLikeModule(files.bytesOf(input)) ||
                 StringRef(input).ends_with_insensitive(".spv")) {
        objects.push_back(readSpirv(input, files.bytesOf(input), options_, *context_));
        apply(pipeline().source, objects.back());
      } else if (std::optional<Program> object = frontend.compile(input, architecture_, *context_)) {
        apply(pipeline().source, *object);
        objects.push_back(std::move(*object));
      } else {
        failed = true;
      }
    }
    if (failed)
      throw Failure();
    frontend.checkInstantiations();
    return linkObjects(std::move(objects), diagnostics_);
  }

  Compiled finish(Program &program) {
    if (!options_.inputIsSeed)
      apply(pipeline().program, program);
    std::string seed = program.advice.empty() ? "" : writeObject(program);
    const auto rewrite = [&] {
      apply(pipeline().variants, program);
      if (!options_.lineInfo)
        dropSourceLines(*program.module);
    };
    const auto emit = [&] {
      return options_.emit == Emit::Llvm ? printIr(*program.module) : generator_.emitPtx(program);
    };
    PassContext context{program, options_, architecture_, passes_, diagnostics_};
    std::optional<std::string> text =
        options_.isAwaited ? finishInParts(context, rewrite, emit) : std::nullopt;
    if (!text) {
      rewrite();
      text = emit();
    }
    diagnostics_.stopIfFailed();
    return {architecture_, std::move(*text), std::move(program.manifest), std::move(program.advice),
            std::move(seed)};
  }

private:
  void apply(const Steps &steps, Program &program) {
    PassContext context{program, options_, architecture_, passes_, diagnostics_};
    run(steps, context);
  }

  const Options &options_;
  const Architecture &architecture_;
  Diagnostics &diagnostics_;
  std::unique_ptr<LLVMContext> context_;
  CodeGenerator generator_;
  PassRunner passes_;
};

} // namespace

Compilation::Compilation(const Options &options, raw_ostream &log)
    : options_(options), files_(options), frontend_(options, files_, log), diagnostics_(options, log) {
  initializeLlvm(options, log);
}

std::string Compilation::preprocess() {
  std::string text;
  for (const std::string &input : options_.inputs)
    text += frontend_.preprocess(input, options_.architectures.front());
  return text;
}

void Compilation::checkSyntax() {
  for (const Architecture &architecture : options_.architectures)
    Target(options_, architecture, diagnostics_).load(files_, frontend_);
}

std::string Compilation::makeObject() {
  Target target(options_, options_.architectures.front(), diagnostics_);
  Program program = target.load(files_, frontend_);
  return writeObject(program);
}

std::vector<Compiled> Compilation::makeModules() {
  std::vector<Compiled> modules;
  for (const Architecture &architecture : options_.architectures) {
    Target target(options_, architecture, diagnostics_);
    Program program = target.load(files_, frontend_);
    modules.push_back(target.finish(program));
  }
  return modules;
}

} // namespace clptx
