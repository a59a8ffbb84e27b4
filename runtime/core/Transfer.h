// Copies and fills, between any two kinds of memory.
#pragma once

#include "core/Image.h"
#include "core/Queue.h"

namespace clptx::core {

/// One end of a copy: a corner of a box in linear memory or in an image.
struct Place {
  static Place in(const Allocation::Pointer &allocation, std::size_t offset = 0);
  /// `origin` is in pixels; its third coordinate selects an array's image.
  static Place in(const std::shared_ptr<Image> &image, const Size3 &origin = {});
  /// Memory as the host sees it.
  static Place onHost(Device &device, const void *pointer);
  /// Like onHost(), but the device's side of shared virtual memory that is not mapped.
  static Place at(Device &device, const void *pointer);

  /// Lays linear memory out in rows and slices, and moves to `origin`, whose first coordinate is in bytes.
  Place withPitches(std::size_t rowPitch, std::size_t slicePitch, const Size3 &origin = {}) const;

  std::shared_ptr<const Resource> owner;
  cuda::MemoryType type = cuda::MemoryType::Host;
  std::uint64_t address = 0;
  /// Zero means no gaps.
  std::size_t rowPitch = 0, slicePitch = 0;
  cuda::Array array = nullptr;
  Size3 arrayOrigin{};
};

/// Whether two boxes in linear memory share a byte. The first size of `box` is in bytes.
bool overlap(Place a, Place b, const Size3 &box);

/// The first size of `box` is in bytes.
void copy(Queue &queue, const Submission &submission, Place to, Place from, const Size3 &box);
/// The first size of `box` is in bytes, and a multiple of the pattern's. Only images have rows and slices.
void fill(Queue &queue, const Submission &submission, Place to, std::span<const std::byte> pattern,
          const Size3 &box);

/// Returns where the host will see the bytes. With Access::WriteOnly nothing is copied.
std::byte *map(Queue &queue, const Submission &submission, const Allocation::Pointer &allocation,
               std::size_t offset, std::size_t bytes, Access access);
/// With Access::ReadOnly nothing is copied.
void unmap(Queue &queue, const Submission &submission, const Allocation::Pointer &allocation,
           std::size_t offset, std::size_t bytes, Access access);

/// A hint that moves managed memory to where it is needed next.
void prefetch(Queue &queue, const Submission &submission, const Allocation::Pointer &allocation,
              std::size_t offset, std::size_t bytes, bool toHost);

} // namespace clptx::core
