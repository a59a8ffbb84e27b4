#include "compiler/analysis/InlinePtx.h"

#include "compiler/ir/IrWalks.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InlineAsm.h>

using namespace llvm;

namespace clptx {
namespace {

// A part is what stands between the dots of an opcode.
constexpr StringRef memoryParts[] = {"atom",     "bar",      "barrier", "call",     "cp",       "fence",
                                     "ld",       "ldmatrix", "ldu",     "load",     "mbarrier", "membar",
                                     "multimem", "red",      "st",      "stmatrix", "store",    "sured"};
constexpr StringRef hardwareParts[] = {"activemask", "async",    "bar",   "barrier", "elect",  "exit",
                                       "match",      "mbarrier", "mma",   "redux",   "shared", "shfl",
                                       "sync",       "vote",     "wgmma", "wmma"};
constexpr StringRef carryParts[] = {"addc", "cc", "madc", "subc"};
constexpr StringRef imageOpcodes[] = {"suld", "sust", "tex"};

// Each starts the names of some special registers.
constexpr StringRef idRegisters[] = {"tid", "ntid", "ctaid", "nctaid", "clusterid", "nclusterid"};
constexpr StringRef otherRegisters[] = {"clock", "cluster", "globaltimer", "gridid", "lane",
                                        "nsmid", "nwarpid", "smid",        "warpid"};

bool startsWithOneOf(StringRef name, ArrayRef<StringRef> starts) {
  return any_of(starts, [&](StringRef start) { return name.starts_with(start); });
}

/// Opcodes with their modifiers, registers, directives and numbers.
SmallVector<StringRef> wordsOf(StringRef text) {
  const auto isInWord = [](char c) { return isAlnum(c) || StringRef("_.%$").contains(c); };
  SmallVector<StringRef> words;
  while (!(text = text.drop_until(isInWord)).empty()) {
    words.push_back(text.take_while(isInWord));
    text = text.drop_front(words.back().size());
  }
  return words;
}

} // namespace

bool isIdRegister(StringRef name) { return startsWithOneOf(name, idRegisters); }

PtxTraits classifyPtx(const Instruction &instruction) {
  const StringRef text = inlinePtx(instruction);
  PtxTraits traits;
  if (text.empty())
    return traits;
  const SmallVector<StringRef> words = wordsOf(text);
  for (const StringRef word : words) {
    if (word.starts_with("%")) {
      traits.readsIds |= isIdRegister(word.ltrim('%'));
      traits.seesHardware |= traits.readsIds || startsWithOneOf(word.ltrim('%'), otherRegisters);
      continue;
    }
    for (const StringRef part : split(word, '.')) {
      traits.touchesMemory |= is_contained(memoryParts, part);
      traits.seesHardware |= is_contained(hardwareParts, part);
      traits.holdsState |= is_contained(carryParts, part) || (part == "reg" && !text.contains('{'));
      traits.approximates |= part == "approx" || word.starts_with("div.full");
    }
  }
  const StringRef first = words.empty() ? "" : words.front().split('.').first;
  traits.isFence = (first == "fence" || first == "membar") && text.count(';') == 1;
  traits.readsTexture = first == "tex" && text.count(';') == 1;
  if (!is_contained(imageOpcodes, first))
    traits.hasEffects = cast<InlineAsm>(cast<CallInst>(instruction).getCalledOperand())->hasSideEffects();
  return traits;
}

} // namespace clptx
