// Watches one kernel's launches, has variants built for those that are worth it, and keeps the fastest.
#pragma once

#include "runtime/build/learning/Habits.h"
#include "runtime/build/learning/Profile.h"
#include "runtime/build/learning/School.h"
#include "runtime/core/queue/EventPool.h"

#include <list>

namespace clptx::core {

class Learner : public Adviser {
public:
  /// `advice` is null if no variants can be built. `jobs` build the wishes in `notes`.
  Learner(std::shared_ptr<School> school, const Kernel &kernel, const Advice *advice, KernelNotes notes,
          std::span<const std::shared_ptr<Job>> jobs);
  ~Learner() override;

  bool providesFallback() const override { return canBuild_ && !kernel_.description().readsHardwareIds; }
  void issue(const LaunchPlan &plan, std::span<const BoundArg> args, Stream &stream) override;

  /// Hands the school what was learnt.
  void finish() noexcept;

private:
  /// A wish, on its way from wanted over building to loaded or failed.
  struct Extension {
    Wish wish;
    /// The device time that it could have shortened so far.
    double missedSeconds = 0;
    std::shared_ptr<Job> job{};
    bool isOver = false;
    /// Null unless it is loaded.
    std::shared_ptr<const Kernel> kernel{};
  };
  struct Candidate {
    const Kernel *kernel;
    const Entry *entry;
    /// Zero for the groups of the plan.
    Size3 local{};

    std::string name() const;
  };
  struct Lineup {
    std::vector<Candidate> candidates;
    Contest contest;
  };
  struct Case {
    Situation situation;
    std::shared_ptr<Lineup> lineup{};
    /// How many extensions were loaded when that was drawn up.
    std::size_t loadedCount = 0;
    Extension *wanted = nullptr;
    /// Zero until a launch was timed.
    double secondsPerItem = 0;
    /// Nothing more will be built for it.
    bool isServed = false;
  };
  struct Timing {
    Interval interval;
    Case *owner;
    std::shared_ptr<Lineup> lineup;
    Contest::Turn turn;
    double workItems;
    const Stream *stream;
  };
  struct Launch {
    const LaunchPlan &plan;
    std::span<const BoundArg> args;
    Stream &stream;
  };

  Case &caseOf(const Situation &situation);
  Contest::Turn turnFor(const Case &current, const Launch &launch);
  double expectedSeconds(const Case &current, const Launch &launch) const;
  Extension &extensionFor(const Wish &wish);
  void requireFallback();
  void pursueWish(Case &current, const Launch &launch);
  bool isDeviceIdle() const;
  void load(Extension &extension);
  void drawUp(Case &current, const Launch &launch);
  void run(const Candidate &candidate, const Launch &launch) const;
  void collectTimings();
  void noteScores(const Case &current, double seconds);
  Profile::Verdict verdictOn(const Case &current) const;

  const std::shared_ptr<School> school_;
  const Kernel &kernel_;
  Device &device_;
  const std::string name_;
  const bool canBuild_, isEager_;
  Profile *const profile_ = Profile::get();

  std::mutex mutex_;
  Habits habits_;
  KernelNotes notes_;
  bool hasNews_ = false;
  std::list<Extension> extensions_;
  std::size_t loadedCount_ = 0;
  /// The latest first.
  std::list<Case> cases_;
  std::deque<Timing> timings_;
  std::uint64_t launchCount_ = 0, nextCollection_ = 0;
  /// When the device will have finished this kernel's launches so far, by their expected times.
  std::uint64_t busyUntil_ = 0;
  std::minstd_rand random_{std::random_device()()};
};

} // namespace clptx::core
