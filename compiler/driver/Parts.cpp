#include "compiler/driver/Parts.h"

#include "compiler/analysis/Independence.h"
#include "compiler/ir/IrWalks.h"
#include "compiler/passes/groups/LocalCopies.h"

#include <llvm/Support/CommandLine.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Threading.h>
#include <llvm/Transforms/IPO/GlobalDCE.h>

#include <csignal>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;

namespace clptx {
namespace {

cl::opt<unsigned> forcedParts("clptx-parts", cl::Hidden,
                              cl::desc("For tests: finish a module in so many parts, however small it is"));

/// A smaller part takes less time than its process does to start.
constexpr uint64_t leastInstructions = 300;
constexpr uint64_t mostParts = 16;
/// Each part has its own copy of the tables, and all must fit the constant bank.
constexpr uint64_t roomForTables = 32 << 10;

struct Part {
  StringSet<> kernels;
  uint64_t instructions = 0;
  pid_t process = -1;
  int output = -1;
};

/// Empty if the kernels share anything that must exist once.
std::optional<StringSet<>> ownLocalArrays(PassContext &context) {
  const Program &program = context.program;
  if (program.manifest.globalVariableBytes != 0 || !program.manifest.constructor.empty() ||
      !program.module->getModuleInlineAsm().empty())
    return std::nullopt;
  StringSet<> names;
  for (const manifest::Kernel &kernel : program.manifest.kernels) {
    Function &entry = program.functionOf(kernel);
    if (kernel.prints || !entry.use_empty() || !standsAlone(entry, context.passes.analyses()))
      return std::nullopt;
    SmallPtrSet<GlobalVariable *, 8> arrays;
    for (Function *function : reachableFrom(entry))
      arrays.insert_range(localArraysOf(*function));
    for (const GlobalVariable *array : arrays)
      if (!names.insert(array->getName()).second)
        return std::nullopt;
  }
  return names;
}

/// The longest kernels go first, each to the part that has least.
std::vector<Part> divide(const Program &program) {
  std::vector<std::pair<uint64_t, StringRef>> sizes;
  sizes.reserve(program.manifest.kernels.size());
  for (const manifest::Kernel &kernel : program.manifest.kernels)
    sizes.emplace_back(program.functionOf(kernel).getInstructionCount(), kernel.name);
  sort(sizes, std::greater{});
  uint64_t tableBytes = 1;
  for (const GlobalVariable &table : program.module->globals())
    if (table.isConstant())
      tableBytes += program.module->getDataLayout().getTypeAllocSize(table.getValueType());
  const uint64_t worthwhile =
      forcedParts ? forcedParts
                  : std::min<uint64_t>({mostParts, hardware_concurrency().compute_thread_count(),
                                        sum_of(make_first_range(sizes), uint64_t{0}) / leastInstructions});
  std::vector<Part> parts(std::min<uint64_t>({worthwhile, sizes.size(), roomForTables / tableBytes}));
  if (!parts.empty())
    for (const auto &[instructions, name] : sizes) {
      Part &least = *std::ranges::min_element(parts, {}, &Part::instructions);
      least.kernels.insert(name);
      least.instructions += instructions;
    }
  return parts;
}

/// In the part's own process. Gives its manifest, a zero byte, and its PTX.
std::string finishPart(const Part &part, PassContext &context, function_ref<std::string()> emit) {
  Program &program = context.program;
  const auto isForeign = [&](const manifest::Kernel &kernel) { return !part.kernels.contains(kernel.name); };
  for (const manifest::Kernel &kernel : make_filter_range(program.manifest.kernels, isForeign))
    program.functionOf(kernel).eraseFromParent();
  erase_if(program.manifest.kernels, isForeign);
  ModuleAnalysisManager unused;
  GlobalDCEPass().run(*program.module, unused);
  const std::string ptx = emit();
  // A manifest must name a module.
  program.manifest.modules = {{"part", "sm_60", manifest::ModuleKind::Ptx, ""}};
  return manifest::serialize(program.manifest) + '\0' + ptx;
}

/// Keeps the names of the entries, and those of local arrays, which the simulator's messages show.
void makeNamesUnique(Module &module, size_t index, const StringSet<> &localArrays) {
  for (GlobalObject &object : module.global_objects()) {
    const auto *function = dyn_cast<Function>(&object);
    if (function ? !function->isDeclaration() && !isKernel(*function)
                 : !localArrays.contains(object.getName().split('$').first))
      object.setName(object.getName() + "$" + Twine(index) + "_");
  }
}

void start(Part &part, function_ref<std::string()> work) {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0)
    return;
  const pid_t parent = getpid();
  part.output = ends[0];
  part.process = fork();
  if (part.process != 0) {
    close(ends[1]);
    return;
  }
  // The whole module is compiled again after any trouble, and that reports it.
  close(STDERR_FILENO);
  if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent) {
    try {
      raw_fd_ostream(ends[1], /*shouldClose=*/false) << work();
    } catch (...) {
      std::_Exit(EXIT_FAILURE);
    }
  }
  std::_Exit(EXIT_SUCCESS);
}

/// Empty if it failed.
std::string resultOf(const Part &part) {
  SmallString<0> bytes;
  const bool isRead = !errorToBool(sys::fs::readNativeFileToEOF(part.output, bytes));
  close(part.output);
  int status = -1;
  if (part.process > 0)
    waitpid(part.process, &status, 0);
  return isRead && status == 0 ? bytes.str().str() : "";
}

} // namespace

std::optional<std::string> finishInParts(PassContext &context, function_ref<void()> rewrite,
                                         function_ref<std::string()> emit) {
  const Options &options = context.options;
  if (options.wish || options.lineInfo || options.remarks || !options.specializations.empty())
    return std::nullopt;
  std::vector<Part> parts = divide(context.program);
  const std::optional<StringSet<>> localArrays = parts.size() < 2 ? std::nullopt : ownLocalArrays(context);
  if (!localArrays)
    return std::nullopt;
  // A program that ignores this signal has passed that on, and the statuses would be lost.
  std::signal(SIGCHLD, SIG_DFL);
  for (size_t index = 0; index < parts.size(); ++index)
    start(parts[index], [&] {
      const size_t messages = context.diagnostics.count();
      const std::string result = finishPart(parts[index], context, [&] {
        rewrite();
        makeNamesUnique(*context.program.module, index, *localArrays);
        return emit();
      });
      return context.diagnostics.count() == messages ? result : "";
    });
  const auto results = to_vector(map_range(parts, resultOf));
  if (is_contained(results, ""))
    return std::nullopt;

  constexpr StringRef headerEnd = ".address_size 64\n";
  std::string header, bodies;
  for (const StringRef result : results) {
    const auto [description, ptx] = result.split('\0');
    const auto [ownHeader, body] = ptx.split(headerEnd);
    // They differ at most in the version of PTX.
    header = std::max(header, ownHeader.str());
    bodies += body;
    for (manifest::Kernel &finished : manifest::parse(description, "a part").kernels) {
      auto &kernel =
          *std::ranges::find(context.program.manifest.kernels, finished.name, &manifest::Kernel::name);
      kernel.variants = std::move(finished.variants);
      kernel.obstacle = std::move(finished.obstacle);
    }
  }
  return header + headerEnd.str() + bodies;
}

} // namespace clptx
