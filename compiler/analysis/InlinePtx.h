// The one place that reads inline PTX.
#pragma once

#include <llvm/IR/Instruction.h>

namespace clptx {

/// All false for an instruction that is not inline PTX.
struct PtxTraits {
  /// It may access memory other than an image's, or order accesses.
  bool touchesMemory = false;
  /// It is one fence and nothing else.
  bool isFence = false;
  /// It is one read through the texture hardware.
  bool readsTexture = false;
  /// It reads a thread's or a block's id, or their counts.
  bool readsIds = false;
  /// It can tell which work-items share a group, a warp or a thread.
  bool seesHardware = false;
  /// It may pass a carry or a named register on to a later statement of its function.
  bool holdsState = false;
  /// It is `volatile`, so it may do something unseen.
  bool hasEffects = false;
  bool approximates = false;
};

PtxTraits classifyPtx(const llvm::Instruction &instruction);

/// For a special register's name without its '%', such as "tid.x".
bool isIdRegister(llvm::StringRef name);

} // namespace clptx
