#include "runtime/build/learning/Learner.h"

#include "runtime/core/launch/Launch.h"
#include "runtime/core/launch/LocalSize.h"
#include "runtime/core/queue/Stream.h"

#include <algorithm>
#include <cmath>

namespace clptx::core {
namespace {

/// A shorter launch is all overhead.
constexpr double leastWorthwhileSeconds = 4e-6;
/// What events add to a kernel's time.
constexpr double eventSeconds = 3.5e-6, longSeconds = 100 * eventSeconds;
/// Timing an entry for the first time takes the host about a tenth of this.
constexpr double secondsToTimeAtOnce = 1e-3;
/// The device time after which a wish is built. One that gets less waits for the next run.
constexpr double secondsToStart = 1e-3;
/// Loading waits for the running kernels, so on a busy device it is put off for this much device time.
constexpr double secondsToInterrupt = 5e-3;
/// Twice what a build takes, since a variant is expected to save half.
constexpr double secondsToWait = 0.3;
constexpr std::size_t maxBuilds = 8, maxCases = 256;
/// A program that launches a kernel only a few times never pays for trying the others.
constexpr std::uint64_t launchesBeforeTrials = 3;
constexpr unsigned launchesPerTrial = 3;
constexpr std::uint64_t nanosecondsBetweenCollections = 100'000;

} // namespace

Learner::Learner(std::shared_ptr<School> school, const Kernel &kernel, const Advice *advice,
                 KernelNotes notes, std::span<const std::shared_ptr<Job>> jobs)
    : school_(std::move(school)), kernel_(kernel), device_(kernel.device()), name_(kernel.description().name),
      canBuild_(advice != nullptr), isEager_(school_->adaptation() == Adaptation::Eager),
      habits_(kernel, advice, notes.changing), notes_(std::move(notes)) {
  for (std::size_t index = 0; index < jobs.size(); ++index)
    if (Extension &extension = extensions_.emplace_back(Extension{notes_.wishes[index], 0, jobs[index]});
        extension.job->isDone())
      load(extension);
}

Learner::~Learner() { finish(); }

std::string Learner::Candidate::name() const {
  return entry->variant->entry +
         (local[0] == 0 ? "" : " in groups of " + describeSize(local, local[1] == 1 ? 1 : 2));
}

void Learner::issue(const LaunchPlan &plan, std::span<const BoundArg> args, Stream &stream) {
  const Launch launch{plan, args, stream};
  std::unique_lock lock(mutex_);
  ++launchCount_;
  if (!timings_.empty() && nowInNanoseconds() >= nextCollection_)
    collectTimings();
  Case &current = caseOf(habits_.observe(plan, args));
  if (plan.needsFallback)
    requireFallback();
  if (!current.isServed)
    pursueWish(current, launch);
  if (!current.lineup || current.loadedCount != loadedCount_)
    drawUp(current, launch);

  const Contest::Turn turn = turnFor(current, launch);
  const Candidate &candidate = current.lineup->candidates[turn.candidate];
  if (!turn.isTimed && !(profile_ && !stream.isCapturing()))
    return run(candidate, launch);

  Interval interval = stream.time([&] { run(candidate, launch); });
  if (interval.start && interval.end)
    timings_.push_back({std::move(interval), &current, current.lineup, turn,
                        static_cast<double>(volumeOf(plan.range.global)), &stream});
}

Contest::Turn Learner::turnFor(const Case &current, const Launch &launch) {
  Contest &contest = current.lineup->contest;
  const bool isAlone = current.lineup->candidates.size() == 1;
  if (!contest.wantsTurns() || (isAlone && current.isServed) || launch.stream.isCapturing())
    return {contest.leader(), false};
  const double seconds = expectedSeconds(current, launch);
  const bool isEarly = !isEager_ && launchCount_ <= launchesBeforeTrials;
  if (isEarly && seconds > secondsToTimeAtOnce)
    return contest.nextWithoutTrial();
  // A lone candidate is timed only to learn whether others are worth building. The first launch is cold.
  if (isEarly && (!isAlone || launchCount_ == 1))
    return {contest.leader(), false};
  // A trial breaks up a batch, which a long launch doesn't miss.
  return contest.next(random_, isAlone || isEager_ || seconds > longSeconds ? 1 : launchesPerTrial);
}

double Learner::expectedSeconds(const Case &current, const Launch &launch) const {
  if (current.secondsPerItem != 0)
    return current.secondsPerItem * static_cast<double>(volumeOf(launch.plan.range.global)) - eventSeconds;
  return canBuild_ ? habits_.expectedSeconds(launch.plan, launch.args) : 0;
}

Learner::Case &Learner::caseOf(const Situation &situation) {
  const auto found = std::ranges::find(cases_, situation, &Case::situation);
  if (found != cases_.end()) {
    cases_.splice(cases_.begin(), cases_, found);
    return cases_.front();
  }
  if (cases_.size() == maxCases) {
    std::erase_if(timings_, [&](const Timing &timing) { return timing.owner == &cases_.back(); });
    cases_.pop_back();
  }
  return cases_.emplace_front(Case{.situation = situation, .isServed = !canBuild_});
}

Learner::Extension &Learner::extensionFor(const Wish &wish) {
  const auto found = std::ranges::find_if(
      extensions_, [&](const Extension &extension) { return areAlike(extension.wish, wish); });
  if (found != extensions_.end())
    return *found;
  hasNews_ = true;
  return extensions_.emplace_back(Extension{wish});
}

void Learner::requireFallback() {
  if (std::ranges::any_of(extensions_, [](const Extension &extension) {
        return extension.kernel && extension.wish.isIrregular;
      }))
    return;
  Extension &fallback = extensionFor(habits_.fallbackWish());
  if (!fallback.job || fallback.isOver)
    fallback.job = school_->workshop().start(fallback.wish);
  fallback.job->wait();
  load(fallback);
  if (!fallback.kernel)
    throw Error(Code::BuildFailed,
                name_ + ": cannot build the entry that this range needs:\n" + fallback.job->log());
}

void Learner::pursueWish(Case &current, const Launch &launch) {
  const double seconds = expectedSeconds(current, launch);
  if (!current.wanted) {
    if (seconds < leastWorthwhileSeconds && !isEager_) {
      current.isServed = current.secondsPerItem != 0;
      return;
    }
    current.wanted = &extensionFor(habits_.wishFor(current.situation, launch.plan, launch.args));
  }
  Extension &wanted = *current.wanted;
  const std::uint64_t now = nowInNanoseconds();
  busyUntil_ = std::max(busyUntil_, now) + static_cast<std::uint64_t>(1e9 * std::clamp(seconds, 0.0, 1e3));
  wanted.missedSeconds += seconds;
  // A running kernel might be waiting for this thread. What is recorded now will run many times.
  const bool mayStall = device_.observers().hostReachesKernels == 0 || isDeviceIdle();
  const bool waits = !wanted.isOver && mayStall &&
                     (isEager_ || 1e-9 * static_cast<double>(busyUntil_ - now) > secondsToWait ||
                      launch.stream.isCapturing());

  if (!wanted.job && !wanted.isOver && (waits || wanted.missedSeconds >= secondsToStart)) {
    const auto builds = std::ranges::count_if(extensions_, [&](const Extension &extension) {
      return extension.job && habits_.isCurrent(extension.wish);
    });
    wanted.isOver = static_cast<std::size_t>(builds) >= maxBuilds;
    wanted.job = wanted.isOver ? nullptr : school_->workshop().start(wanted.wish);
  }
  if (wanted.job && !wanted.isOver) {
    if (waits)
      wanted.job->wait();
    if (!wanted.job->isDone())
      wanted.missedSeconds = 0;
    else if (waits || (mayStall && wanted.missedSeconds > secondsToInterrupt) || isDeviceIdle())
      load(wanted);
  }
  current.isServed = wanted.isOver;
}

bool Learner::isDeviceIdle() const {
  return std::ranges::all_of(device_.streams(), [](const std::shared_ptr<Stream> &stream) {
    // Its owner may have destroyed a wrapped stream, or be capturing it.
    return stream->isForeign() || (!stream->isCapturing() && stream->isIdle());
  });
}

// A failure costs only speed.
void Learner::load(Extension &extension) {
  extension.isOver = true;
  if (const std::optional<Job::Product> &product = extension.job->product())
    ignoringErrors([&] {
      product->program->loadMachineCode(product->code);
      extension.kernel = product->program->kernel(name_);
      ++loadedCount_;
    });
}

void Learner::drawUp(Case &current, const Launch &launch) {
  std::vector<Candidate> candidates;
  const auto addEntriesOf = [&](const Kernel &kernel) {
    for (const Entry &entry : kernel.entries())
      // One that serves any range is the last resort.
      if (canRun(kernel, entry, launch.plan, launch.args) &&
          !(entry.variant->when.empty() && current.situation.isRegular))
        candidates.push_back({&kernel, &entry});
  };
  // What was built for it, or else the latest that fits.
  if (current.wanted && current.wanted->kernel)
    addEntriesOf(*current.wanted->kernel);
  for (auto extension = extensions_.rbegin(); extension != extensions_.rend(); ++extension)
    if (extension->kernel && (candidates.empty() ||
                              (launch.plan.needsFallback && !candidates.back().entry->variant->when.empty() &&
                               extension->wish.isIrregular)))
      addEntriesOf(*extension->kernel);
  if (school_->adaptation() != Adaptation::Off)
    addEntriesOf(kernel_);
  if (candidates.empty())
    candidates.push_back({&kernel_, launch.plan.entry});

  const auto unmerged = std::ranges::find_if(
      candidates, [](const Candidate &candidate) { return !candidate.entry->variant->merge; });
  // Other groups show only once the kernel has proved to be worth the trouble.
  if (current.situation.mayRegroup && school_->adaptation() != Adaptation::Off &&
      unmerged != candidates.end() && (!canBuild_ || unmerged->kernel != &kernel_)) {
    const Kernel &kernel = *unmerged->kernel;
    const Entry *preferred = unmerged->entry;
    for (const Size3 &local : otherLocalSizes(device_.properties(), launch.plan.range.global,
                                              launch.plan.range.local, kernel_.limits().maxThreads)) {
      LaunchPlan other = launch.plan;
      regroup(kernel, other, local);
      for (const Entry *entry : {preferred, &kernel.entries().back()})
        if (canRun(kernel, *entry, other, launch.args)) {
          candidates.push_back({&kernel, entry, local});
          break;
        }
    }
  }

  std::vector<Score> scores(candidates.size());
  if (const auto known = notes_.scores.find(current.situation.name()); known != notes_.scores.end())
    for (std::size_t index = 0; index < candidates.size(); ++index)
      if (const auto score = known->second.find(candidates[index].name()); score != known->second.end())
        scores[index] = score->second;
  current.lineup = std::make_shared<Lineup>(Lineup{std::move(candidates), Contest(std::move(scores))});
  current.loadedCount = loadedCount_;
  const Contest &contest = current.lineup->contest;
  if (const Score &leader = contest.scores()[contest.leader()];
      current.secondsPerItem == 0 && leader.count != 0)
    current.secondsPerItem = std::exp(leader.mean());
}

// Launches in one situation still differ, so each must meet the conditions itself.
void Learner::run(const Candidate &candidate, const Launch &launch) const {
  if (candidate.entry == launch.plan.entry && candidate.local[0] == 0 && !launch.plan.needsFallback)
    return issueAsPlanned(kernel_, launch.plan, launch.args, launch.stream);
  const auto tryRunning = [&](const Kernel &kernel, const Entry &entry, LaunchPlan plan) {
    plan.entry = &entry;
    const bool fits = canRun(kernel, entry, plan, launch.args);
    if (fits)
      issueAsPlanned(kernel, plan, launch.args, launch.stream);
    return fits;
  };
  LaunchPlan plan = launch.plan;
  if (candidate.local[0] != 0)
    regroup(kernel_, plan, candidate.local);
  if (tryRunning(*candidate.kernel, *candidate.entry, plan) ||
      tryRunning(kernel_, *launch.plan.entry, launch.plan))
    return;
  for (const Extension &extension : extensions_)
    if (extension.kernel && tryRunning(*extension.kernel, extension.kernel->entries().back(), launch.plan))
      return;
  throw Error(Code::InvalidRange, name_ + ": no entry can run this range");
}

void Learner::collectTimings() {
  for (; !timings_.empty() && timings_.front().interval.end->isComplete(); timings_.pop_front()) {
    const Timing &timing = timings_.front();
    const double seconds = timing.interval.end->secondsSince(*timing.interval.start);
    if (timing.turn.isTimed) {
      timing.lineup->contest.record(timing.turn.candidate, seconds, timing.workItems);
      timing.owner->secondsPerItem = std::max(seconds, 1e-7) / timing.workItems;
      noteScores(*timing.owner, seconds);
    }
    if (profile_)
      profile_->add({name_, timing.lineup->candidates[timing.turn.candidate].name(),
                     device_.events().hostTimeOf(*timing.interval.start), seconds, timing.stream},
                    verdictOn(*timing.owner));
  }
  nextCollection_ = nowInNanoseconds() + nanosecondsBetweenCollections;
}

void Learner::noteScores(const Case &current, double seconds) {
  const Lineup &lineup = *current.lineup;
  // The first launches are slow to start, so against later ones their times count only if they are long.
  if (lineup.candidates.size() == 1 && (!current.wanted || seconds < longSeconds))
    return;
  auto &scores = notes_.scores[current.situation.name()];
  for (std::size_t index = 0; index < lineup.candidates.size(); ++index)
    scores[lineup.candidates[index].name()] = lineup.contest.scores()[index];
  hasNews_ = true;
}

Profile::Verdict Learner::verdictOn(const Case &current) const {
  const auto &[candidates, contest] = *current.lineup;
  const auto plain = std::ranges::find_if(candidates, [&](const Candidate &candidate) {
    return candidate.kernel == &kernel_ && candidate.entry->conditions.areGeneral() &&
           candidate.local[0] == 0;
  });
  Profile::Verdict verdict;
  if (plain != candidates.end())
    if (const Score &ours = contest.scores()[contest.leader()],
        &theirs = contest.scores()[plain - candidates.begin()];
        ours.count != 0 && theirs.count != 0)
      verdict.gain = std::exp(theirs.mean() - ours.mean());
  if (verdict.gain > 1.05)
    return verdict;
  const std::string &obstacle = candidates.front().kernel->description().obstacle;
  verdict.reason = !canBuild_ && current.situation.hasOffset   ? "its range has an offset"
                   : canBuild_ && !current.wanted              ? "its launches are too short to gain"
                   : current.wanted && !current.wanted->isOver ? "its variants were not ready yet"
                   : current.wanted && !current.wanted->kernel ? "its variants could not be built"
                   : !obstacle.empty()                         ? "not merged, since " + obstacle
                   : verdict.gain == 0                         ? "not measured"
                                                               : "no variant was much faster";
  return verdict;
}

void Learner::finish() noexcept {
  if (device_.isOrphaned())
    return;
  const std::scoped_lock lock(mutex_);
  ignoringErrors([&] {
    if (timings_.empty())
      return;
    const Device::Scope scope(device_);
    if (profile_)
      for (const Timing &timing : timings_)
        timing.interval.end->wait();
    collectTimings();
  });
  ignoringErrors([&] {
    if (!std::exchange(hasNews_, false) && habits_.changing() == notes_.changing)
      return;
    notes_.changing = habits_.changing();
    notes_.wishes.clear();
    // The latest first, so that those of runs long past drop out.
    for (auto extension = extensions_.rbegin();
         extension != extensions_.rend() && notes_.wishes.size() < maxBuilds; ++extension)
      if (habits_.isCurrent(extension->wish) && (extension->kernel || !extension->isOver))
        notes_.wishes.push_back(extension->wish);
    std::ranges::reverse(notes_.wishes);
    school_->keep(name_, notes_);
  });
}

} // namespace clptx::core
