// What a variant's conditions mean. Conditions.cpp is the only file that tests them.
#pragma once

#include "runtime/core/launch/LaunchPlan.h"

namespace clptx::core {

/// Whether no written buffer among these arguments overlaps another of them.
bool areDisjoint(const manifest::Kernel &kernel, std::span<const std::uint32_t> indices,
                 std::span<const BoundArg> args);
/// Of a value of at most 8 bytes, zero-extended.
std::uint64_t bitsOf(const BoundArg &arg, std::size_t size);
/// As a condition has it.
Size3 formatOf(const BoundArg &image);
/// These are for a hidden argument that is a texture.
std::uint32_t samplerBitsOf(const manifest::HiddenArg &texture, std::span<const BoundArg> args);
bool isFilteredPrecisely(const manifest::HiddenArg &texture, std::span<const BoundArg> args);

class Conditions {
public:
  Conditions() = default;
  Conditions(const manifest::Kernel &kernel, const manifest::Variant &variant);

  /// False if one is from a newer compiler.
  bool areUnderstood() const { return areUnderstood_; }
  /// They hold for any regular range, whatever the sizes and nearly all arguments.
  bool areGeneral() const { return areGeneral_; }
  /// The entry knows its pointers' alignment, so it may load a whole word for the last bytes of a buffer.
  bool promiseAlignment() const { return promiseAlignment_; }

  /// `plan` needs no entry yet.
  bool hold(const LaunchPlan &plan, std::span<const BoundArg> args) const;

private:
  const manifest::Kernel *kernel_ = nullptr;
  const manifest::Variant *variant_ = nullptr;
  /// Those that are cheap, and that most often rule a variant out, come first.
  std::vector<manifest::Condition> list_;
  bool areUnderstood_ = true, areGeneral_ = true, promiseAlignment_ = false;
};

} // namespace clptx::core
