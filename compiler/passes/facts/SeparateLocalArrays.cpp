// LLVM must assume that a local argument overlaps the other local arrays, so a store to one makes it reload
// from all. The runtime gives each its own memory. `noalias` would also hold across barriers, so this uses
// scopes.
#include "compiler/analysis/Polynomials.h"
#include "compiler/ir/IrWalks.h"
#include "compiler/ir/Queries.h"
#include "compiler/ir/Variant.h"
#include "compiler/pipeline/PassContext.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/MDBuilder.h>

#include <set>

using namespace llvm;

namespace clptx {
namespace {

using Accesses = SmallVector<Instruction *>;

/// By their argument or variable.
MapVector<Value *, Accesses> localAccessesOf(Function &entry) {
  MapVector<Value *, Accesses> arrays;
  for (Instruction &instruction : instructions(entry))
    if (isa<LoadInst, StoreInst>(instruction) && getLoadStoreAddressSpace(&instruction) == sharedSpace)
      if (Value *array = getUnderlyingObject(getLoadStorePointerOperand(&instruction), /*MaxLookup=*/0);
          isa<Argument, GlobalVariable>(array))
        arrays[array].push_back(&instruction);
  return arrays;
}

size_t countOf(const MapVector<Value *, Accesses> &arrays) {
  return sum_of(map_range(arrays, [](const auto &array) { return array.second.size(); }), size_t{0});
}

/// Whether a work-item loads what its neighbour stores. A tree or a scan that trusts a warp to run together,
/// without `volatile`, does so, and may work only because accesses to another array keep its stores alive.
bool readsFromNeighbour(const Accesses &accesses, Polynomials &indices) {
  const auto offsetOf = [&](Instruction *access) {
    return indices.addressOf(*getLoadStorePointerOperand(access)).offset.truncated(32);
  };
  std::set<decltype(Polynomial::terms)> loaded;
  for (Instruction *access : accesses)
    if (isa<LoadInst>(access))
      loaded.insert(offsetOf(access).terms);
  for (Instruction *store : make_filter_range(accesses, IsaPred<StoreInst>)) {
    const Polynomial offset = offsetOf(store);
    for (const auto &[atoms, factor] : offset.terms)
      if (const Polynomial step = Polynomial::constant(factor);
          atoms.size() == 1 &&
          (loaded.contains((offset + step).terms) || loaded.contains((offset - step).terms)))
        return true;
  }
  return false;
}

} // namespace

void separateLocalArrays(Function &entry, PassContext &context) {
  const MapVector<Value *, Accesses> arrays = localAccessesOf(entry);
  if (arrays.size() < 2 || none_of(make_first_range(arrays), IsaPred<Argument>))
    return;
  Polynomials &indices = context.passes.analyses().getResult<PolynomialAnalysis>(entry);
  if (any_of(arrays, [&](const auto &array) { return readsFromNeighbour(array.second, indices); }))
    return;

  MDBuilder builder(entry.getContext());
  MDNode *domain = builder.createAnonymousAliasScopeDomain();
  SmallVector<Metadata *> scopes(arrays.size());
  for (Metadata *&scope : scopes)
    scope = builder.createAnonymousAliasScope(domain);
  for (const auto [array, scope] : zip(arrays, scopes)) {
    SmallVector<Metadata *> others = scopes;
    erase(others, scope);
    for (Instruction *access : array.second) {
      access->setMetadata(LLVMContext::MD_alias_scope, MDNode::get(entry.getContext(), scope));
      access->setMetadata(LLVMContext::MD_noalias, MDNode::get(entry.getContext(), others));
    }
  }
  context.passes.run(entry, "loop-mssa(licm<allowspeculation>),early-cse<memssa>,gvn,dse");
  const size_t before = countOf(arrays), after = countOf(localAccessesOf(entry));
  if (after >= before)
    return;
  markGain(entry);
  context.remark(entry, "'" + kernelOf(entry, context.program)->name + "' needs " + Twine(before - after) +
                            " fewer accesses, since its local arrays don't overlap");
}

} // namespace clptx
