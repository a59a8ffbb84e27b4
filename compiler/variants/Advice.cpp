// Finds the arguments that decide a loop's length or divide. Under -Rpass it names them to the user. In a
// lazy build it tells the runtime, with an estimate of each kernel's work.
#include "compiler/analysis/Independence.h"
#include "compiler/ir/IrWalks.h"
#include "compiler/ir/Queries.h"
#include "compiler/pipeline/PassContext.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/IntrinsicInst.h>

#include <map>

using namespace llvm;

namespace clptx {
namespace {

/// A longer loop is not unrolled fully, so its length unlocks nothing.
constexpr uint64_t longestUnlockedLoop = 64;
constexpr double unknownTripCount = 16, accessCost = 8, callCost = 100;

using Arguments = SmallSetVector<const Argument *, 4>;

/// False if the value depends on more than scalar arguments and constants.
bool collectArguments(const Value &root, Arguments &found) {
  SmallSetVector<const Value *, 8> slice;
  slice.insert(&root);
  for (size_t next = 0; next < slice.size(); ++next) {
    const Value *value = slice[next];
    if (isa<BinaryOperator, CastInst, SelectInst, CmpInst, MinMaxIntrinsic, FreezeInst>(value))
      slice.insert_range(cast<User>(value)->operand_values());
    else if (isa<Argument>(value) &&
             (value->getType()->isIntegerTy() || value->getType()->isFloatingPointTy()))
      found.insert(cast<Argument>(value));
    else if (!isa<Constant>(value))
      return false;
  }
  return true;
}

class Adviser {
public:
  Adviser(const manifest::Kernel &kernel, PassContext &context, FunctionAnalysisManager &analyses)
      : kernel_(kernel), context_(context), function_(context.program.functionOf(kernel)),
        loops_(analyses.getResult<LoopAnalysis>(function_)),
        evolution_(analyses.getResult<ScalarEvolutionAnalysis>(function_)) {}

  Advice advise() {
    advice_.kernel = kernel_.name;
    for (const Loop *loop : loops_.getLoopsInPreorder())
      unlock(lengths_[loop] = decidersOf(*loop), longestUnlockedLoop, *loop->getHeader()->getTerminator(),
             "give this loop a constant length");
    for (const Instruction &instruction : instructions(function_)) {
      if (Arguments arguments;
          instruction.isIntDivRem() && collectArguments(*instruction.getOperand(1), arguments))
        unlock(arguments, UINT64_MAX, instruction, "turn this division into a multiplication");
      advice_.asksGlobalSize |=
          queryOf(instruction) == Query::GlobalSize || queryOf(instruction) == Query::NumGroups;
    }
    estimateWork();
    return advice_;
  }

private:
  Arguments decidersOf(const Loop &loop) {
    const SCEV *count = evolution_.getBackedgeTakenCount(&loop);
    Arguments arguments;
    if (isa<SCEVCouldNotCompute>(count) || SCEVExprContains(count, [&](const SCEV *part) {
          return isa<SCEVUnknown>(part) && !collectArguments(*cast<SCEVUnknown>(part)->getValue(), arguments);
        }))
      return {};
    return arguments;
  }

  void unlock(const Arguments &arguments, uint64_t most, const Instruction &where, StringRef benefit) {
    for (const Argument *argument : arguments) {
      const auto known = std::ranges::find(advice_.unlocks, argument->getArgNo(), &Advice::Unlock::arg);
      if (known != advice_.unlocks.end())
        known->most = std::max(known->most, most);
      else if (argument->getType()->isIntegerTy())
        advice_.unlocks.push_back({argument->getArgNo(), most});

      const std::string &name = kernel_.args[argument->getArgNo()].name;
      const bool isAsked = any_of(context_.options.specializations, [&](const Specialization &request) {
        return request.kernel == kernel_.name && request.arg == name;
      });
      if (!isAsked && named_.insert(argument))
        context_.remark(where, "if '" + name + "' takes few values, --specialize=" + kernel_.name + ":" +
                                   name + "=V1,V2,... would " + benefit);
    }
  }

  static double costOf(const Instruction &instruction) {
    const auto *call = dyn_cast<CallInst>(&instruction);
    if (call && call->getCalledFunction() && !call->getCalledFunction()->isDeclaration())
      return callCost;
    return instruction.mayReadOrWriteMemory() ? accessCost : 1;
  }

  /// A loop is taken to be as long as the one argument that decides it.
  void estimateWork() {
    std::map<std::vector<uint32_t>, double> counts;
    for (const BasicBlock &block : function_) {
      double count = sum_of(map_range(block, costOf), 0.0);
      std::vector<uint32_t> args;
      for (const Loop *loop = loops_.getLoopFor(&block); loop; loop = loop->getParentLoop()) {
        if (const unsigned trips = evolution_.getSmallConstantTripCount(loop))
          count *= trips;
        else if (const Arguments &deciders = lengths_[loop];
                 deciders.size() == 1 && deciders[0]->getType()->isIntegerTy())
          args.push_back(deciders[0]->getArgNo());
        else
          count *= unknownTripCount;
      }
      counts[args] += count;
    }
    for (const auto &[args, count] : counts)
      advice_.work.push_back({std::min(count, 1e30), args});
  }

  const manifest::Kernel &kernel_;
  PassContext &context_;
  Function &function_;
  LoopInfo &loops_;
  ScalarEvolution &evolution_;
  DenseMap<const Loop *, Arguments> lengths_;
  Arguments named_;
  Advice advice_;
};

} // namespace

void advise(Module &, PassContext &context) {
  if (!context.optimizes() || !(context.options.remarks || context.options.isLazy))
    return;
  FunctionAnalysisManager &analyses = context.passes.analyses();
  for (const manifest::Kernel &kernel : context.program.manifest.kernels) {
    Advice advice = Adviser(kernel, context, analyses).advise();
    if (context.options.isLazy && standsAlone(context.program.functionOf(kernel), analyses))
      context.program.advice.push_back(std::move(advice));
  }
}

} // namespace clptx
