// Most work-items are far from the edges of their range, where a stencil's clamps and tests do nothing.
#pragma once

#include "optimizer/MergeIds.h"

namespace clptx {

/// A scratch copy of the entry without those clamps and tests. It starts with a requirement, if it has
/// dropped any, and is right only for work-items that meet that. Its instructions keep the entry's debug
/// scopes.
llvm::Function &copyForInterior(llvm::Function &entry);

/// A call whose operands must all be true.
bool isRequirement(const llvm::Value &value);

/// For one of the ids plus a small constant, however extended: that constant.
std::optional<int64_t> offsetFromId(llvm::Value &value, const ItemIds &ids);

} // namespace clptx
