// What code says about how it may be launched and rewritten.
#pragma once

#include <llvm/IR/PassManager.h>

namespace clptx {

/// A barrier, a fence, an atomic or volatile access, or inline PTX that might be one.
bool synchronises(const llvm::Instruction &instruction);
/// Of a whole group.
bool isBarrier(const llvm::Instruction &instruction);
bool isFence(const llvm::Instruction &instruction);
/// Whether the instruction can tell which work-items share a group, a warp or a thread.
bool seesHardware(const llvm::Instruction &instruction);
bool touchesLocalMemory(const llvm::Instruction &instruction);
/// Whether it may write to anything but local memory. A barrier does not count.
bool mayChangeBuffers(const llvm::Instruction &instruction);
bool isPrintf(const llvm::Instruction &instruction);

/// Of a function and all that it calls.
struct Traits {
  bool synchronises = false;
  /// It may wait for the host or another kernel, which can then have changed any buffer.
  bool seesOutside = false;
  /// It makes a pointer that may lead into any buffer without being based on its argument.
  bool conjuresPointers = false;
  /// It touches a program-scope variable that can change.
  bool usesVariables = false;
  /// It can tell how its range is divided into groups.
  bool usesGroups = false;
  bool asksWorkDim = false;
  /// It asks for its global id past the first dimension.
  bool usesRows = false;
  bool prints = false;
};

class TraitsAnalysis : public llvm::AnalysisInfoMixin<TraitsAnalysis> {
public:
  using Result = Traits;
  static Result run(llvm::Function &function, llvm::FunctionAnalysisManager &analyses);

  static inline llvm::AnalysisKey Key;
};

} // namespace clptx
