// A loop over tiles loads one, waits at a barrier, and works on it. This adds a variant that loads the next
// tile into registers during that work.
#include "compiler/analysis/Traits.h"
#include "compiler/ir/Branches.h"
#include "compiler/ir/IrWalks.h"
#include "compiler/passes/local/Rivals.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>

using namespace llvm;

namespace clptx {
namespace {

constexpr uint64_t mostFetchedBytes = 128;
constexpr unsigned mostDepth = 24;

struct Fetch {
  LoadInst *load;
  /// The test that the load is under, if any, and the outcome that leads to it.
  Value *test = nullptr;
  bool outcome = true;
};

struct TileLoop {
  BasicBlock *preheader, *header, *latch;
  /// The first of each turn.
  Instruction *barrier;
  SmallPtrSet<const BasicBlock *, 8> blocks;
  SmallVector<Fetch> fetches{};

  /// Null for a value from before the loop.
  Instruction *inside(Value *value) const {
    auto *instruction = dyn_cast<Instruction>(value);
    return instruction && blocks.contains(instruction->getParent()) ? instruction : nullptr;
  }
  BranchInst &lastBranch() const { return *cast<BranchInst>(latch->getTerminator()); }
};

/// Tells which values follow from the loop's counters alone, in this turn and in the next.
class Foresight {
public:
  explicit Foresight(const TileLoop &loop) : loop_(loop) {}

  bool knows(Value *value, bool inNextTurn, unsigned depth = 0) {
    Instruction *instruction = loop_.inside(value);
    if (!instruction || known_.contains({value, inNextTurn}))
      return true;
    if (auto *phi = dyn_cast<PHINode>(instruction))
      return phi->getParent() == loop_.header &&
             (!inNextTurn || knows(phi->getIncomingValueForBlock(loop_.latch), false, depth));
    if (depth == mostDepth || instruction->mayReadOrWriteMemory() || isa<FreezeInst>(instruction) ||
        !isSafeToSpeculativelyExecute(instruction) ||
        !all_of(instruction->operand_values(),
                [&](Value *operand) { return knows(operand, inNextTurn, depth + 1); }))
      return false;
    known_.insert({value, inNextTurn});
    return true;
  }

private:
  const TileLoop &loop_;
  DenseSet<std::pair<Value *, unsigned>> known_;
};

/// Computes those values anew, for the turn in which the counters are as `counterOf` says.
class Turn {
public:
  Turn(const TileLoop &loop, IRBuilderBase &builder, std::function<Value *(PHINode &)> counterOf)
      : loop_(loop), builder_(builder), counterOf_(std::move(counterOf)) {}

  Value *valueOf(Value *value) {
    Instruction *instruction = loop_.inside(value);
    if (!instruction)
      return value;
    if (auto *phi = dyn_cast<PHINode>(instruction))
      return counterOf_(*phi);
    if (Value *made = made_.lookup(value))
      return made;
    Instruction *copy = instruction->clone();
    copy->dropUBImplyingAttrsAndMetadata();
    for (Use &operand : copy->operands())
      operand = valueOf(operand);
    return made_[value] = builder_.Insert(copy);
  }

  /// The load of this turn, or poison unless it `happens` and its test passes.
  Value *load(const Fetch &fetch, Value *happens) {
    if (Value *test = fetch.test ? valueOf(fetch.test) : nullptr)
      happens = builder_.CreateLogicalAnd(happens, fetch.outcome ? test : builder_.CreateNot(test));
    Value *pointer = valueOf(fetch.load->getPointerOperand());
    Type *type = fetch.load->getType();
    return onlyIf(builder_, happens, PoisonValue::get(type), [&]() -> SmallVector<Value *> {
      return {builder_.CreateAlignedLoad(type, pointer, fetch.load->getAlign())};
    })[0];
  }

private:
  const TileLoop &loop_;
  IRBuilderBase &builder_;
  std::function<Value *(PHINode &)> counterOf_;
  DenseMap<Value *, Value *> made_;
};

/// Null unless every turn starts with one barrier, and nothing in the loop can change a buffer or wait for
/// that.
Instruction *firstBarrierOf(const Loop &loop, const LoopInfo &loops, const DominatorTree &dominators) {
  SmallVector<Instruction *> barriers;
  for (BasicBlock *block : loop.blocks())
    for (Instruction &instruction : *block)
      if (isBarrier(instruction))
        barriers.push_back(&instruction);
      else if (synchronises(instruction) || mayChangeBuffers(instruction))
        return nullptr;
  for (Instruction *first : barriers)
    if (loops.getLoopFor(first->getParent()) == &loop &&
        dominators.dominates(first->getParent(), loop.getLoopLatch()) &&
        all_of(barriers,
               [&](Instruction *other) { return other == first || dominators.dominates(first, other); }))
      return first;
  return nullptr;
}

/// Empty unless the load comes before the barrier, in every turn or under one test.
std::optional<Fetch> fetchOf(LoadInst &load, const Instruction &barrier, const DominatorTree &dominators) {
  if (!load.isSimple() || load.getPointerAddressSpace() != globalSpace)
    return std::nullopt;
  if (dominators.dominates(&load, &barrier))
    return Fetch{&load};
  BasicBlock *above = load.getParent()->getSinglePredecessor();
  auto *branch = above ? dyn_cast<BranchInst>(above->getTerminator()) : nullptr;
  if (!branch || !branch->isConditional() || !dominators.properlyDominates(above, barrier.getParent()) ||
      load.getParent() == barrier.getParent())
    return std::nullopt;
  return Fetch{&load, branch->getCondition(), branch->getSuccessor(0) == load.getParent()};
}

std::optional<TileLoop> findTileLoop(Function &entry) {
  const DominatorTree dominators(entry);
  const LoopInfo loops(dominators);
  const auto outerFirst = loops.getLoopsInPreorder();
  for (const Loop *loop : reverse(outerFirst)) {
    BasicBlock *latch = loop->getLoopLatch();
    if (!loop->isLoopSimplifyForm() || loop->getExitingBlock() != latch ||
        !isa<BranchInst>(latch->getTerminator()))
      continue;
    TileLoop tiles{loop->getLoopPreheader(),
                   loop->getHeader(),
                   latch,
                   firstBarrierOf(*loop, loops, dominators),
                   {loop->block_begin(), loop->block_end()}};
    Foresight foresight(tiles);
    if (!tiles.barrier || !foresight.knows(tiles.lastBranch().getCondition(), false))
      continue;
    uint64_t bytes = 0;
    for (BasicBlock *block : loop->blocks())
      for (Instruction &instruction : *block) {
        auto *load = dyn_cast<LoadInst>(&instruction);
        const std::optional<Fetch> fetch = load && loops.getLoopFor(block) == loop
                                               ? fetchOf(*load, *tiles.barrier, dominators)
                                               : std::nullopt;
        if (fetch && foresight.knows(load->getPointerOperand(), true) &&
            (!fetch->test || foresight.knows(fetch->test, true))) {
          tiles.fetches.push_back(*fetch);
          bytes += entry.getDataLayout().getTypeStoreSize(load->getType());
        }
      }
    if (bytes != 0 && bytes <= mostFetchedBytes)
      return tiles;
  }
  return std::nullopt;
}

void fetchAhead(TileLoop &loop) {
  // Loading splits blocks, so the counters' values are noted first.
  DenseMap<PHINode *, std::pair<Value *, Value *>> counters;
  for (PHINode &phi : loop.header->phis())
    counters[&phi] = {phi.getIncomingValueForBlock(loop.preheader), phi.getIncomingValueForBlock(loop.latch)};
  BranchInst &lastBranch = loop.lastBranch();
  Instruction *entrance = loop.preheader->getTerminator(), *afterBarrier = loop.barrier->getNextNode();
  IRBuilder<> before(entrance), within(afterBarrier);
  Turn first(loop, before, [&](PHINode &phi) { return counters.at(&phi).first; });
  Turn current(loop, within, [](PHINode &phi) { return &phi; });
  Turn next(loop, within, [&](PHINode &phi) { return current.valueOf(counters.at(&phi).second); });

  Value *goesOn = current.valueOf(lastBranch.getCondition());
  if (lastBranch.getSuccessor(0) != loop.header)
    goesOn = within.CreateNot(goesOn);
  SmallVector<std::pair<Value *, Value *>> loaded;
  for (const Fetch &fetch : loop.fetches) {
    Value *firstTile = first.load(fetch, before.getTrue());
    loaded.emplace_back(firstTile, next.load(fetch, goesOn));
    loop.blocks.insert(afterBarrier->getParent());
  }
  for (const auto [fetch, values] : zip(loop.fetches, loaded)) {
    PHINode *tile = PHINode::Create(fetch.load->getType(), 2, "tile", loop.header->begin());
    tile->addIncoming(values.first, entrance->getParent());
    tile->addIncoming(values.second, lastBranch.getParent());
    replaceAndErase(*fetch.load, tile);
  }
}

} // namespace

void fetchNextTile(Function &entry, PassContext &context) {
  if (!deservesRival(entry, context) || none_of(instructions(entry), isBarrier))
    return;
  context.passes.run(entry, "loop-simplify");
  if (!findTileLoop(entry))
    return;
  Function &variant = addRival(entry, "$early");
  if (std::optional<TileLoop> loop = findTileLoop(variant))
    fetchAhead(*loop);
  // A merge limits its registers so that a second block hides the loads, which this variant does itself.
  if (context.options.maxRegisters == 0)
    variant.removeFnAttr("nvvm.maxnreg");
  context.passes.run(variant, "early-cse,simplifycfg");
  context.remark(entry, "'" + kernelOf(entry, context.program)->name +
                            "' has a variant that loads the next tile during its work");
}

} // namespace clptx
