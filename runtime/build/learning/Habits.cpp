#include "runtime/build/learning/Habits.h"

#include "base/Wording.h"
#include "runtime/core/launch/LocalSize.h"

#include <algorithm>
#include <bit>

namespace clptx::core {
namespace {

using manifest::Condition;

/// Of all lanes of a large GPU together, and roughly.
constexpr double instructionsPerSecond = 1.5e13;
/// Fewer work-items leave the GPU waiting for memory, and end no sooner.
constexpr std::uint64_t fillingWorkItems = 1 << 17;
constexpr std::uint64_t fewWorkItems = 1 << 15, manyWorkItems = 1 << 20;

} // namespace

std::string Situation::name() const {
  const auto numbers = [](const auto &list) {
    return base::joined(list, [](std::uint64_t number) { return std::to_string(number); }, ",");
  };
  return numbers(values) + " " + numbers(local) + " " + numbers(global) + " " +
         numbers(std::array<std::uint64_t, 9>{fixedArgs, formats, sizeClass, areDisjoint, areAligned,
                                              isRegular, hasOffset, mayRegroup, plannedEntry});
}

Habits::Habits(const Kernel &kernel, const Advice *advice, unsigned changing)
    : kernel_(kernel), advice_(advice), changing_(changing) {
  if (!advice)
    return;
  unlocks_ = std::span(advice->unlocks).first(std::min(advice->unlocks.size(), Situation::maxArgs));
  const std::vector<manifest::Arg> &args = kernel.description().args;
  for (std::uint32_t index = 0; index < args.size(); ++index)
    if (args[index].kind == manifest::ArgKind::Global || args[index].kind == manifest::ArgKind::Constant)
      buffers_.push_back(index);
    else if (args[index].kind == manifest::ArgKind::Image)
      images_.push_back(index);
}

bool Habits::isSteady(std::size_t slot, const Size3 &value) {
  if (changing_ >> slot & 1)
    return false;
  auto &[values, count] = seen_[slot];
  if (std::find(values.begin(), values.begin() + count, value) != values.begin() + count)
    return true;
  if (count == maxValues) {
    changing_ |= 1U << slot;
    return false;
  }
  values[count++] = value;
  return true;
}

std::uint64_t Habits::valueOf(std::uint32_t arg, std::span<const BoundArg> args) const {
  return bitsOf(args[arg],
                std::min<std::size_t>(kernel_.description().args[arg].size, sizeof(std::uint64_t)));
}

Situation Habits::observe(const LaunchPlan &plan, std::span<const BoundArg> args) {
  const NdRange &range = plan.range;
  Situation situation;
  situation.sizeClass = std::bit_width(volumeOf(range.global));
  situation.hasOffset = range.hasOffset();
  situation.isRegular = plan.isOneGrid && !situation.hasOffset && !plan.needsFallback;
  situation.mayRegroup =
      !range.hasLocal && kernel_.isBlindToGroups() && !kernel_.description().requiredWorkGroupSize;
  situation.plannedEntry = plan.entry - kernel_.entries().data();
  if (plan.isEven && !kernel_.isBlindToGroups() && !kernel_.description().requiredWorkGroupSize &&
      isSteady(localSlot, range.local))
    situation.local = range.local;
  if (!advice_)
    return situation;

  if (advice_->asksGlobalSize && isSteady(globalSlot, range.global))
    situation.global = range.global;
  for (std::size_t slot = 0; slot < unlocks_.size(); ++slot)
    if (const std::uint64_t value = valueOf(unlocks_[slot].arg, args);
        isSteady(slot, {value, 0, 0}) && value <= unlocks_[slot].most) {
      situation.values[slot] = value;
      situation.fixedArgs |= 1U << slot;
    }
  std::uint64_t formats = 0;
  for (const std::uint32_t index : images_)
    for (const std::uint64_t part : formatOf(args[index]))
      formats = formats * 0x9E3779B97F4A7C15 + part;
  if (formats != 0 && isSteady(formatsSlot, {formats, 0, 0}))
    situation.formats = formats;
  situation.areDisjoint = areDisjoint(kernel_.description(), buffers_, args);
  situation.areAligned =
      std::ranges::all_of(buffers_, [&](std::uint32_t index) { return args[index].word % 16 == 0; });
  return situation;
}

Wish Habits::wishFor(const Situation &situation, const LaunchPlan &plan,
                     std::span<const BoundArg> args) const {
  Wish wish{.kernel = advice_->kernel,
            .areDisjoint = situation.areDisjoint,
            .areAligned = situation.areAligned,
            .hasOffset = situation.hasOffset,
            .maxThreads = kernel_.limits().maxThreads,
            .typicalGlobalSize = plan.range.global};
  for (std::size_t slot = 0; slot < unlocks_.size(); ++slot)
    if (situation.fixedArgs >> slot & 1)
      wish.facts.push_back({.kind = Condition::Kind::ArgEquals,
                            .args = {unlocks_[slot].arg},
                            .value = situation.values[slot]});
  if (situation.formats != 0)
    for (const std::uint32_t index : images_)
      wish.facts.push_back(
          {.kind = Condition::Kind::ImageFormat, .args = {index}, .size = formatOf(args[index])});
  if (situation.local[0] != 0)
    wish.facts.push_back({.kind = Condition::Kind::LocalSize, .size = situation.local});
  if (situation.global[0] != 0)
    wish.facts.push_back({.kind = Condition::Kind::GlobalSize, .size = situation.global});
  // A size without good divisors is better served by uneven groups.
  wish.isIrregular = situation.mayRegroup && chooseLocalSize(kernel_.device().properties(), plan.range.global,
                                                             {wish.maxThreads, true}) != plan.range.local;
  return wish;
}

Wish Habits::fallbackWish() const {
  return {.kernel = advice_->kernel,
          .isRegular = false,
          .isIrregular = true,
          .maxThreads = kernel_.limits().maxThreads};
}

bool Habits::isCurrent(const Wish &wish) const {
  return std::ranges::none_of(wish.facts, [&](const Condition &fact) {
    const std::size_t slot =
        fact.kind == Condition::Kind::LocalSize     ? localSlot
        : fact.kind == Condition::Kind::ImageFormat ? formatsSlot
        : fact.kind == Condition::Kind::GlobalSize
            ? globalSlot
            : std::ranges::find(unlocks_, fact.args.at(0), &Advice::Unlock::arg) - unlocks_.begin();
    return changing_ >> slot & 1;
  });
}

double Habits::expectedSeconds(const LaunchPlan &plan, std::span<const BoundArg> args) const {
  // A larger value is a mask, a seed or a negative number, and no count of turns.
  constexpr std::uint64_t longestLoop = 1 << 24;
  double instructions = 0;
  for (const auto &[count, factors] : advice_->work) {
    double product = count;
    for (const std::uint32_t arg : factors)
      product *= valueOf(arg, args) <= longestLoop ? static_cast<double>(valueOf(arg, args)) : 1;
    instructions += product;
  }
  return instructions * static_cast<double>(std::max(volumeOf(plan.range.global), fillingWorkItems)) /
         instructionsPerSecond;
}

bool isForLargeRanges(const Wish &wish) { return volumeOf(wish.typicalGlobalSize) >= manyWorkItems; }

bool areAlike(const Wish &a, const Wish &b) {
  const auto essenceOf = [](const Wish &wish) {
    return std::tuple(wish.facts, wish.areDisjoint, wish.areAligned, wish.hasOffset, wish.isRegular,
                      wish.isIrregular, volumeOf(wish.typicalGlobalSize) <= fewWorkItems,
                      isForLargeRanges(wish));
  };
  return essenceOf(a) == essenceOf(b);
}

} // namespace clptx::core
