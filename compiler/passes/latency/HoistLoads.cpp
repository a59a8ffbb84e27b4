// A small range leaves a GPU nothing else to do while it waits for memory, and no load passes a barrier. So a
// kernel that loads, meets a barrier and loads again waits twice. This moves the later loads up to the first.
#include "compiler/analysis/Traits.h"
#include "compiler/ir/Variant.h"
#include "compiler/passes/merge/MergePlan.h"
#include "compiler/passes/teams/Relay.h"
#include "compiler/pipeline/PassContext.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace clptx {
namespace {

constexpr uint64_t mostHoistedBytes = 128;
constexpr size_t mostAddressInstructions = 32;

/// The instructions that can run after one that matches.
DenseSet<const Instruction *> allAfter(Function &entry, bool (*matches)(const Instruction &)) {
  DenseSet<const Instruction *> after;
  df_iterator_default_set<BasicBlock *> visited;
  for (BasicBlock &block : entry) {
    const auto first = find_if(block, matches);
    if (first == block.end())
      continue;
    after.insert_range(make_pointer_range(make_range(std::next(first), block.end())));
    for (BasicBlock *next : successors(&block))
      for (BasicBlock *later : depth_first_ext(next, visited))
        after.insert_range(make_pointer_range(*later));
  }
  return after;
}

class Hoister {
public:
  Hoister(Function &entry, FunctionAnalysisManager &analyses)
      : entry_(entry), dominators_(analyses.getResult<DominatorTreeAnalysis>(entry)),
        postDominators_(analyses.getResult<PostDominatorTreeAnalysis>(entry)),
        loops_(analyses.getResult<LoopAnalysis>(entry)) {}

  /// Returns how many it moved.
  unsigned run() {
    // Other work-items run the same code, so until a store can have come no buffer has changed.
    const DenseSet<const Instruction *> afterStores = allAfter(entry_, mayChangeBuffers);
    afterBarriers_ = allAfter(entry_, isBarrier);
    SmallVector<LoadInst *> loads;
    for (BasicBlock *block : ReversePostOrderTraversal(&entry_))
      for (Instruction &instruction : *block)
        if (auto *load = dyn_cast<LoadInst>(&instruction);
            load && load->isSimple() && load->getPointerAddressSpace() == globalSpace &&
            afterBarriers_.contains(load) && !afterStores.contains(load) && !loops_.getLoopFor(block))
          loads.push_back(load);
    unsigned count = 0;
    uint64_t bytes = 0;
    for (LoadInst *load : loads) {
      const uint64_t size = std::max<uint64_t>(entry_.getDataLayout().getTypeStoreSize(load->getType()), 4);
      if (bytes + size <= mostHoistedBytes && hoist(*load)) {
        bytes += size;
        ++count;
      }
    }
    return count;
  }

private:
  /// Takes the highest place before all barriers from which the load is sure to be reached.
  bool hoist(LoadInst &load) {
    SmallVector<BasicBlock *> above;
    for (const DomTreeNode *node = dominators_.getNode(load.getParent()); node; node = node->getIDom())
      if (BasicBlock *block = node->getBlock();
          !loops_.getLoopFor(block) && postDominators_.dominates(load.getParent(), block))
        above.push_back(block);
    for (BasicBlock *block : reverse(above)) {
      Instruction &place = *find_if(*block, [](const Instruction &instruction) {
        return isBarrier(instruction) || instruction.isTerminator() || isa<StoreInst>(instruction);
      });
      SmallSetVector<Instruction *, 16> moved;
      if (afterBarriers_.contains(&place) || !collect(load.getPointerOperand(), place, moved, 0))
        continue;
      moved.insert(&load);
      for (Instruction *instruction : moved)
        instruction->moveBefore(place.getIterator());
      return true;
    }
    return false;
  }

  /// Adds what must move for the value to be known at `place`, operands first.
  bool collect(Value *value, Instruction &place, SmallSetVector<Instruction *, 16> &moved,
               size_t depth) const {
    auto *instruction = dyn_cast<Instruction>(value);
    if (!instruction || dominators_.dominates(instruction, &place) || moved.contains(instruction))
      return true;
    if (depth + moved.size() > mostAddressInstructions || isa<PHINode>(instruction) ||
        instruction->mayReadOrWriteMemory() || !isSafeToSpeculativelyExecute(instruction) ||
        !all_of(instruction->operand_values(),
                [&](Value *operand) { return collect(operand, place, moved, depth + 1); }))
      return false;
    moved.insert(instruction);
    return true;
  }

  Function &entry_;
  const DominatorTree &dominators_;
  const PostDominatorTree &postDominators_;
  const LoopInfo &loops_;
  DenseSet<const Instruction *> afterBarriers_;
};

} // namespace

void hoistLoads(Function &entry, PassContext &context) {
  const manifest::Kernel *kernel = kernelOf(entry, context.program);
  const std::optional<manifest::Size3> global = expectedGlobalSize(entry, context.options.wish);
  if (!kernel || mergeOf(entry) || !global || volumeOf(*global) > fewWorkItems ||
      none_of(instructions(entry), isBarrier) ||
      context.passes.analyses().getResult<TraitsAnalysis>(entry).seesOutside)
    return;
  if (const unsigned count = Hoister(entry, context.passes.analyses()).run()) {
    markGain(entry);
    context.remark(entry, Twine(count) + " loads of '" + kernel->name + "' start before its first barrier");
  }
}

} // namespace clptx
