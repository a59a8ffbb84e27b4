#include "runtime/core/launch/Conditions.h"

#include "runtime/core/memory/Image.h"

#include <algorithm>
#include <cstring>

namespace clptx::core {
namespace {

using manifest::Condition;

// Out of line, which keeps the loop over the cheaper conditions small.
[[gnu::noinline]] bool holdsForBuffers(const Condition &condition, const manifest::Kernel &kernel,
                                       std::span<const BoundArg> args) {
  if (condition.kind == Condition::Kind::Disjoint)
    return areDisjoint(kernel, condition.args, args);
  return std::ranges::all_of(condition.args, [&](std::uint32_t index) {
    const BoundArg &arg = args[index];
    return condition.kind == Condition::Kind::Aligned
               ? (arg.word & (condition.value - 1)) == 0
               : arg.end != UINT64_MAX && arg.end - arg.begin <= condition.value;
  });
}

bool holds(const Condition &condition, const manifest::Kernel &kernel, const manifest::Variant &variant,
           const LaunchPlan &plan, std::span<const BoundArg> args) {
  switch (condition.kind) {
  case Condition::Kind::RegularRange:
    return plan.isOneGrid && !plan.range.hasOffset();
  case Condition::Kind::EvenGrid:
    return plan.isOneGrid;
  case Condition::Kind::NoOffset:
    return !plan.range.hasOffset();
  case Condition::Kind::ArgEquals:
    return bitsOf(args[condition.args[0]], kernel.args[condition.args[0]].size) == condition.value;
  case Condition::Kind::Disjoint:
  case Condition::Kind::Aligned:
  case Condition::Kind::MaxBufferBytes:
    return holdsForBuffers(condition, kernel, args);
  case Condition::Kind::MinWorkItems:
    return volumeOf(plan.range.global) >= condition.value;
  case Condition::Kind::MinGlobalSize:
    return isWithin(condition.size, plan.range.global);
  case Condition::Kind::MaxGlobalSize:
    return isWithin(plan.range.global, condition.size);
  case Condition::Kind::LocalSize:
    return plan.range.local == condition.size && plan.isEven;
  case Condition::Kind::GlobalSize:
    return plan.range.global == condition.size;
  case Condition::Kind::PreciseFilters:
    return std::ranges::all_of(variant.hidden, [&](const manifest::HiddenArg &hidden) {
      return !hidden.mayBeFiltered() || isFilteredPrecisely(hidden, args);
    });
  case Condition::Kind::ImageFormat:
    return formatOf(args[condition.args[0]]) == condition.size;
  case Condition::Kind::Unknown:
    break;
  }
  return false;
}

} // namespace

bool areDisjoint(const manifest::Kernel &kernel, std::span<const std::uint32_t> indices,
                 std::span<const BoundArg> args) {
  for (std::size_t first = 0; first < indices.size(); ++first) {
    for (std::size_t second = 0; second < first; ++second) {
      const BoundArg &a = args[indices[first]], &b = args[indices[second]];
      if (a.begin < b.end && b.begin < a.end &&
          (kernel.args[indices[first]].written || kernel.args[indices[second]].written))
        return false;
    }
  }
  return true;
}

std::uint64_t bitsOf(const BoundArg &arg, std::size_t size) {
  // The usual size, without a call.
  if (std::uint32_t word = 0; arg.value && size == sizeof word) {
    std::memcpy(&word, arg.value, sizeof word);
    return word;
  }
  std::uint64_t bits = arg.word;
  if (arg.value)
    std::memcpy(&bits, arg.value, size);
  return bits;
}

Size3 formatOf(const BoundArg &image) {
  const ImageDescription &description = static_cast<const Image *>(image.resource)->description();
  return {static_cast<std::uint64_t>(description.order), static_cast<std::uint64_t>(description.channelType),
          1};
}

std::uint32_t samplerBitsOf(const manifest::HiddenArg &texture, std::span<const BoundArg> args) {
  return texture.samplerArg ? args[*texture.samplerArg].word : texture.samplerBits;
}

bool isFilteredPrecisely(const manifest::HiddenArg &texture, std::span<const BoundArg> args) {
  return static_cast<const Image *>(args[texture.index].resource)
      ->isFilteredPrecisely(samplerBitsOf(texture, args));
}

Conditions::Conditions(const manifest::Kernel &kernel, const manifest::Variant &variant)
    : kernel_(&kernel), variant_(&variant), list_(variant.when) {
  using enum Condition::Kind;
  std::ranges::partition(list_, [](const Condition &condition) {
    return condition.kind == MinWorkItems || condition.kind == ArgEquals;
  });
  for (const Condition &condition : list_) {
    areUnderstood_ &= condition.kind != Unknown;
    areGeneral_ &=
        condition.kind == RegularRange || condition.kind == NoOffset || condition.kind == PreciseFilters;
    promiseAlignment_ |= condition.kind == Aligned;
  }
}

bool Conditions::hold(const LaunchPlan &plan, std::span<const BoundArg> args) const {
  return std::ranges::all_of(
      list_, [&](const Condition &condition) { return holds(condition, *kernel_, *variant_, plan, args); });
}

} // namespace clptx::core
