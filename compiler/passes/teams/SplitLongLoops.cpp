// A few thousand work-items with long loops only wait for memory. This adds variants in which a team of
// threads does each work-item, so that they fill the GPU and keep many loads under way.
#include "compiler/ir/HiddenArgs.h"
#include "compiler/ir/IrWalks.h"
#include "compiler/ir/Queries.h"
#include "compiler/ir/Variant.h"
#include "compiler/passes/merge/Lockstep.h"
#include "compiler/passes/merge/MergeObstacles.h"
#include "compiler/passes/teams/Relay.h"
#include "compiler/passes/teams/StraightLoops.h"
#include "compiler/pipeline/PassContext.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace clptx {
namespace {

using manifest::Condition;
using manifest::Size3;

/// Up to this, a team is expected to win.
constexpr uint64_t veryFewWorkItems = 1 << 14;
// For tests, through -mllvm.
cl::opt<unsigned> forcedSize("clptx-team-size", cl::Hidden);

struct TeamShape {
  unsigned size, threadsInBlock, registersForLoads;
};

TeamShape shapeFor(uint64_t workItems, unsigned size) {
  const uint64_t threads = workItems * size;
  // All threads should be at work at once, on all multiprocessors.
  return {size, threads <= 1 << 14 ? 64U : 128U, threads <= 1 << 16 ? 64U : 32U};
}

/// Whether the work-items of a warp take the same path, but for those that return at once.
bool takeOnePath(Function &entry, const CallInst *id, ArrayRef<Instruction *> accesses,
                 const LoopInfo &loops) {
  const auto returns = [](BasicBlock *block) { return isa<ReturnInst>(block->front()); };
  return all_of(entry, [&](BasicBlock &block) {
    return (!loops.getLoopFor(&block) && succ_size(&block) == 2 && any_of(successors(&block), returns)) ||
           !dependsOn(*block.getTerminator(),
                      [&](Value *value) { return value == id || is_contained(accesses, value); });
  });
}

bool readsWhatMayChange(const Instruction &instruction) {
  if (!isa<LoadInst>(instruction))
    return instruction.mayReadFromMemory();
  const Value *object = getUnderlyingObject(instruction.getOperand(0), 0);
  if (const auto *argument = dyn_cast<Argument>(object))
    return !argument->hasByValAttr() && !(argument->hasNoAliasAttr() && argument->onlyReadsMemory());
  return !isa<GlobalVariable>(object) || !cast<GlobalVariable>(object)->isConstant();
}

class TeamBuilder {
public:
  TeamBuilder(Function &entry, const TeamShape &shape, PassRunner &passes)
      : entry_(entry), shape_(shape), passes_(passes) {}

  /// False if no loop suits, which leaves the entry unusable. With `needsRows`, some loop must walk along a
  /// row that is the work-item's own, where a team's loads lie closer together than a warp's did.
  bool build(const manifest::Kernel &kernel, bool needsRows) {
    dropAliasScopes(entry_);
    for (AssumeInst *assumption : instructionsOfType<AssumeInst>(entry_))
      assumption->eraseFromParent();
    addCondition(entry_, expressByGlobalIds(entry_, kernel));
    passes_.run(entry_, "instcombine<no-verify-fixpoint>,loop-simplify,lcssa");
    straightenLoops(entry_, passes_);
    const ItemIds ids = findItemIds(entry_);
    SmallVector<Instruction *> accesses;
    for (Instruction &instruction : instructions(entry_))
      if (instruction.mayHaveSideEffects() || readsWhatMayChange(instruction))
        accesses.push_back(&instruction);
    if (any_of(accesses,
               [](Instruction *access) { return !access->use_empty() && !canShuffle(*access->getType()); }))
      return false;
    SmallVector<BasicBlock *> bodies;
    const LoopInfo &loops = passes_.analyses().getResult<LoopAnalysis>(entry_);
    for (const Loop *loop : loops.getLoopsInPreorder())
      bodies.push_back(loop->getHeader());
    const std::array<Value *, 3> place = formTeams(takeOnePath(entry_, ids[0], accesses, loops));

    size_t count = 0;
    bool walksRows = false;
    for (BasicBlock *body : bodies)
      if (const auto loop = count < mostRelays
                                ? recogniseLongLoop(*body, /*areDisjoint=*/false, passes_.analyses())
                                : std::nullopt) {
        walksRows |= any_of(loop->streams, [&](const auto &stream) {
          return loop->loadsNeighbours(*stream.first) &&
                 dependsOn(*stream.second.start, [&](Value *value) { return value == ids[0]; });
        });
        addRelay(*loop, team_, shape_.registersForLoads);
        passes_.run(entry_, "mem2reg,loop-simplify,lcssa");
        ++count;
      }
    if (count == 0 || (needsRows && !walksRows))
      return false;
    for (Instruction *access : accesses)
      leaveToFirstMember(*access);
    for (const auto [id, value] : zip(ids, place))
      if (id)
        replaceAndErase(*id, value);
    // Members now write where others read.
    for (Argument &argument : entry_.args())
      if (argument.getType()->isPointerTy() && !argument.onlyReadsMemory())
        argument.removeAttr(Attribute::NoAlias);
    passes_.run(entry_, "early-cse,instcombine<no-verify-fixpoint>,adce,simplifycfg");
    return true;
  }

private:
  /// Returns the work-item's ids.
  std::array<Value *, 3> formTeams(bool areTogether) {
    BasicBlock *body = &entry_.getEntryBlock();
    IRBuilder<> builder(BasicBlock::Create(entry_.getContext(), "teams", &entry_, body));
    BasicBlock *outside = BasicBlock::Create(entry_.getContext(), "outside", &entry_);
    ReturnInst::Create(entry_.getContext(), outside);
    // The range is flat, so a block's depth adds threads without changing the grid.
    const unsigned items = shape_.threadsInBlock / shape_.size, teamsInWarp = warpSize / shape_.size;
    setMerge(entry_, {.block = {items, 1, shape_.size}});
    Value *thread = multiplyAdd(builder, readRegister(builder, Register::ThreadId, 2), items,
                                readRegister(builder, Register::ThreadId, 0));
    uint32_t firstTeam = 0;
    for (unsigned member = 0; member < shape_.size; ++member)
      firstTeam |= 1U << member * teamsInWarp;
    team_.size = shape_.size;
    team_.member = builder.CreateLShr(builder.CreateAnd(thread, warpSize - 1), Log2_32(teamsInWarp));
    team_.firstPlace = builder.CreateAnd(thread, teamsInWarp - 1);
    team_.mask = areTogether ? builder.getInt32(~0U)
                             : builder.CreateShl(builder.getInt32(firstTeam), team_.firstPlace);

    Value *item =
        multiplyAdd(builder, builder.CreateLShr(thread, Log2_32(warpSize)), teamsInWarp, team_.firstPlace);
    Value *x = multiplyAdd(builder, readRegister(builder, Register::BlockId, 0), items, item);
    Value *y = readRegister(builder, Register::BlockId, 1);
    Value *width = createHidden(builder, {.kind = manifest::HiddenArg::Kind::GlobalSize, .size = 4});
    builder.CreateCondBr(builder.CreateICmpULT(x, width), body, outside);
    // Or else the assembler saves registers, by putting off the loads.
    entry_.addFnAttr("nvvm.minctasm", "1");
    return {x, y, builder.getInt32(0)};
  }

  /// Outside the relays all members compute the same. Only the first one's view of memory counts, so they
  /// cannot drift apart.
  void leaveToFirstMember(Instruction &access) const {
    IRBuilder<> builder(&access);
    Instruction *next = access.getNextNode();
    BasicBlock *before = access.getParent();
    access.moveBefore(
        SplitBlockAndInsertIfThen(builder.CreateIsNull(team_.member), access.getIterator(), false)
            ->getIterator());
    if (access.use_empty())
      return;
    builder.SetInsertPoint(next);
    PHINode *result = builder.CreatePHI(access.getType(), 2);
    access.replaceAllUsesWith(team_.valueOf(builder, result, builder.getInt32(0)));
    result->addIncoming(&access, access.getParent());
    result->addIncoming(Constant::getNullValue(access.getType()), before);
  }

  Function &entry_;
  const TeamShape &shape_;
  PassRunner &passes_;
  Team team_{};
};

} // namespace

void splitLongLoops(Function &entry, PassContext &context) {
  manifest::Kernel *kernel = kernelOf(entry, context.program);
  const std::optional<Size3> global = expectedGlobalSize(entry, context.options.wish);
  if (!kernel || !global || !hasLoops(entry))
    return;
  const auto [width, height, depth] = *global;
  const uint64_t workItems = width * height;
  const bool areFew = workItems <= fewWorkItems;
  if (depth != 1 || (!areFew && (!context.options.wish || height != 1)))
    return;
  const auto decline = [&](const Place &place, StringRef reason) {
    context.remark(place, "loops of '" + kernel->name + "' are not split: " + reason);
  };
  if (kernel->readsHardwareIds)
    return decline(entry, "it reads the hardware's ids itself");
  if (const std::optional<Obstacle> obstacle = findMergeObstacle(entry))
    return decline(*obstacle->where, obstacle->reason);

  SmallVector<unsigned, 2> sizes{workItems <= 4096 ? 8U : 4U};
  if (areFew && context.options.wish)
    sizes.push_back(workItems <= 1024 ? 16 : workItems <= 4096 ? 4 : 8);
  if (forcedSize)
    sizes = {forcedSize};
  for (const unsigned size : sizes) {
    Function &variant = copyEntry(entry, stemOf(entry) + "$team_" + Twine(size), Role::Fast, Rank::Before);
    const TeamShape shape = shapeFor(workItems, size);
    if (!TeamBuilder(variant, shape, context.passes).build(*kernel, !areFew)) {
      variant.eraseFromParent();
      return decline(entry, "none is long, has a known length, and loads what other turns leave alone");
    }
    const uint64_t room = workItems <= veryFewWorkItems ? 2 * fewWorkItems / bit_ceil(height) : maxMergedSize;
    addCondition(variant,
                 {.kind = Condition::Kind::MaxGlobalSize, .size = {room, bit_ceil(height) * 2 - 1, 1}});
    markGain(variant);
    if (workItems > veryFewWorkItems)
      demote(variant);
    context.remark(entry,
                   Twine(size) + " threads share the loops of each work-item of '" + kernel->name + "'");
  }
}

} // namespace clptx
