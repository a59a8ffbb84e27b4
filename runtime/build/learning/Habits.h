// What a kernel's launches have in common.
#pragma once

#include "abi/CompileProtocol.h"
#include "runtime/core/program/Kernel.h"

namespace clptx::core {

/// All that decides which code suits a launch. Sizes and values that keep changing are zero.
struct Situation {
  static constexpr std::size_t maxArgs = 4;

  std::array<std::uint64_t, maxArgs> values{};
  /// Which of those count, one bit for each.
  unsigned fixedArgs = 0;
  Size3 local{}, global{};
  /// A hash of the images' formats.
  std::uint64_t formats = 0;
  /// The number of bits in the count of work-items.
  unsigned sizeClass = 0;
  bool areDisjoint = true, areAligned = true, isRegular = true, hasOffset = false, mayRegroup = false;
  /// Among the kernel's own, the one that the planner picks.
  std::size_t plannedEntry = 0;

  bool operator==(const Situation &) const = default;
  /// The same in every run.
  std::string name() const;
};

class Habits {
public:
  /// `advice` is null if no variants can be built. `changing` comes from an earlier run's changing().
  Habits(const Kernel &kernel, const Advice *advice, unsigned changing);

  /// Allocates nothing.
  Situation observe(const LaunchPlan &plan, std::span<const BoundArg> args);
  /// One bit for each argument and size that has had too many values to be fixed.
  unsigned changing() const { return changing_; }

  Wish wishFor(const Situation &situation, const LaunchPlan &plan, std::span<const BoundArg> args) const;
  Wish fallbackWish() const;
  /// Whether it fixes nothing that has since turned out to change.
  bool isCurrent(const Wish &wish) const;
  /// By the compiler's estimate of the work.
  double expectedSeconds(const LaunchPlan &plan, std::span<const BoundArg> args) const;

private:
  static constexpr std::size_t maxValues = 4, localSlot = Situation::maxArgs, globalSlot = localSlot + 1,
                               formatsSlot = globalSlot + 1;

  bool isSteady(std::size_t slot, const Size3 &value);
  std::uint64_t valueOf(std::uint32_t arg, std::span<const BoundArg> args) const;

  const Kernel &kernel_;
  const Advice *advice_;
  std::span<const Advice::Unlock> unlocks_;
  std::vector<std::uint32_t> buffers_, images_;
  struct Seen {
    std::array<Size3, maxValues> values{};
    std::size_t count = 0;
  };
  std::array<Seen, formatsSlot + 1> seen_{};
  unsigned changing_;
};

/// Their launches never overlap, so their entries need not pay for that.
bool isForLargeRanges(const Wish &wish);

/// Whether the same variants would serve both.
bool areAlike(const Wish &a, const Wish &b);

} // namespace clptx::core
