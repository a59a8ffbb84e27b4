// From sm_90 on, a kernel may start while the one before it ends, if it waits for that one itself before it
// touches memory. The wait does nothing in a plain launch. Blocks that start early are spread unevenly, which
// costs a long kernel far more than it gains, so this is only for entries that are sure to be short.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>

namespace clptx {

struct OverlappingModule {
  std::string ptx;
  /// Those that wait.
  std::set<std::string> entries;
};

/// Gives the wait to each small entry without loops or calls, and raises the target to sm_90 for it. Lines
/// keep their numbers. A module for a target before sm_70 gets none, since its instructions may be gone from
/// later ones.
OverlappingModule withOverlap(std::string_view ptx, std::uint64_t maxBlocks);

} // namespace clptx
