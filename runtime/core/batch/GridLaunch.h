// One grid of one entry, as the driver starts it.
#pragma once

#include "runtime/core/device/Device.h"

#include <optional>

namespace clptx::core {

struct GridShape {
  cuda::Function function = nullptr;
  std::array<unsigned, 3> grid{1, 1, 1}, block{1, 1, 1};
  unsigned sharedBytes = 0;

  std::uint64_t blockCount() const { return volumeOf({grid[0], grid[1], grid[2]}); }
  bool operator==(const GridShape &) const = default;
};

/// What stays the same from one launch of an entry to the next.
struct GridOrigin {
  cuda::Module module = nullptr;
  /// For messages. It lasts as long as the device.
  const std::string *name = nullptr;
  /// The entry itself waits for the kernel before it, so it may be started early. See abi/Overlap.h.
  bool waitsItself = false;
};

struct MemoryUse {
  std::uint64_t begin, end;
  bool writes;
};

struct GridLaunch {
  GridShape shape;
  GridOrigin origin;
  std::span<const void *const> parameters;
  std::span<const std::uint32_t> parameterSizes;
  /// All the memory that it can touch, if that is known.
  std::optional<std::span<const MemoryUse>> uses{};
  bool mayBeGathered = false;
  /// It touches nothing that the runtime will free.
  bool usesOnlyBorrowedMemory = false;
  /// One of the runtime's own kernels, which stands for a copy or a fill.
  bool isTransfer = false;
};

/// Whether starting it before the previous kernel has ended saves time. A larger grid loses more by its
/// waiting blocks than it gains.
inline bool gainsByOverlap(const Device &device, const GridShape &shape, const GridOrigin &origin) {
  return origin.waitsItself && shape.blockCount() <= device.properties().maxOverlappingBlocks;
}

} // namespace clptx::core
