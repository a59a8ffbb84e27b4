// Left to itself, the assembler saves registers to keep many warps resident, and so issues few loads at once.
// A wish's entries are told that one block is enough, which often doubles their registers. A lean copy is
// not; the runtime measures which is faster.
#include "compiler/analysis/Traits.h"
#include "compiler/ir/Marks.h"
#include "compiler/ir/Variant.h"
#include "compiler/pipeline/PassContext.h"

#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace clptx {
namespace {

/// Without a loop, the two hardly differ with fewer lanes. A tile of more groups needs its registers.
constexpr uint64_t leastLanes = 8, mostLanesOfGroups = 16;
/// Fewer threads than the first all fit a large GPU anyway. With the second, more warps are expected to win.
constexpr uint64_t leastThreads = 1 << 16, ampleThreads = 1 << 18;

/// Where a lean copy would stand, if one is worth trying.
std::optional<Rank> rankOfLeanCopy(Function &entry, const Wish &wish) {
  const std::optional<manifest::Merge> merge = mergeOf(entry);
  if (!merge)
    return std::nullopt;
  const uint64_t lanes = volumeOf(merge->items), threads = volumeOf(wish.typicalGlobalSize) / lanes;
  const bool hasGroups = any_of(instructions(entry), synchronises);
  if (threads < leastThreads || (hasGroups && lanes > mostLanesOfGroups) ||
      (lanes < leastLanes && (hasGroups || !hasLoops(entry))))
    return std::nullopt;
  return hasGroups || lanes < leastLanes || threads < ampleThreads ? Rank::After : Rank::Before;
}

} // namespace

void offerLeanCopy(Function &entry, PassContext &context) {
  const manifest::Kernel *kernel = kernelOf(entry, context.program);
  if (!context.options.wish || !kernel || !entry.hasFnAttribute("nvvm.reqntid") ||
      entry.hasFnAttribute("nvvm.maxnreg") || entry.hasFnAttribute("nvvm.minctasm"))
    return;
  if (const std::optional<Rank> rank = rankOfLeanCopy(entry, *context.options.wish)) {
    copyEntry(entry, entry.getName() + "$lean", Role::Fast, *rank).removeFnAttr("nvvm.reqntid");
    context.remark(entry, "'" + kernel->name + "' has a variant that saves registers");
  }
  entry.addFnAttr("nvvm.minctasm", "1");
}

} // namespace clptx
