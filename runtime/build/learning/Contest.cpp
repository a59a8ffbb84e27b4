#include "runtime/build/learning/Contest.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace clptx::core {
namespace {

/// Until a kernel's own times say more, they are taken to vary by this share.
constexpr double assumedSpread = 0.15, assumedSamples = 2;
constexpr double errorsToLose = 3;
/// As a logarithm.
constexpr double leastSurprise = 0.7;
/// The spread is trusted after so many times that are not a candidate's first.
constexpr unsigned leastRepeats = 10;
constexpr double fineEnough = 0.02, roughEnough = 0.12;
constexpr unsigned mostSamples = 96, mostUnderWay = 2;
/// Timing a launch costs some microseconds, and hides differences of that size. So short ones need only
/// be told apart roughly.
constexpr double secondsPerSample = 2e-6;
constexpr unsigned leastSamples = 3, samplesWithoutTrials = 8;

} // namespace

Contest::Contest(std::vector<Score> scores)
    : scores_(std::move(scores)), underWay_(scores_.size()), isTrailing_(scores_.size()) {
  if (std::ranges::all_of(scores_, &Score::isOut))
    for (Score &score : scores_)
      score.isOut = false;
  judge();
  needsAudit_ = isDecided_ && scores_.size() > 1;
}

Contest::Turn Contest::next(std::minstd_rand &random, unsigned launchesPerTrial) {
  if (std::exchange(needsAudit_, false)) {
    ++underWay_[leader_];
    isAudited_ = true;
    return {leader_, true};
  }
  if (isDecided_ || random() % launchesPerTrial != 0)
    return {leader_, false};
  const std::size_t count = scores_.size(), start = random() % count;
  std::size_t neediest = count;
  const auto turnsOf = [&](std::size_t index) { return scores_[index].count + underWay_[index]; };
  for (std::size_t step = 0; step < count; ++step)
    if (const std::size_t index = (start + step) % count;
        !isTrailing_[index] && (neediest == count || turnsOf(index) < turnsOf(neediest)))
      neediest = index;
  if (underWay_[neediest] == mostUnderWay)
    return {leader_, false};
  ++underWay_[neediest];
  return {neediest, true};
}

Contest::Turn Contest::nextWithoutTrial() {
  if (isDecided_)
    return {leader_, false};
  const std::size_t favourite = std::ranges::find(scores_, false, &Score::isOut) - scores_.begin();
  std::size_t quickest = favourite;
  // One unlucky time must not bar the favourite for good.
  for (std::size_t index = favourite; index < scores_.size() && scores_[favourite].count >= 2; ++index)
    if (const Score &score = scores_[index];
        !score.isOut && score.count != 0 &&
        scores_[quickest].mean() - score.mean() > errorBetween(score, scores_[quickest]))
      quickest = index;
  const bool isTimed = scores_[quickest].count + underWay_[quickest] < samplesWithoutTrials;
  underWay_[quickest] += isTimed;
  return {quickest, isTimed};
}

void Contest::record(std::size_t candidate, double seconds, double workItems) {
  --underWay_[candidate];
  Score &score = scores_[candidate];
  const double sample = std::log(std::max(seconds, 1e-7) / workItems);
  // Other programs may have had the GPU when the old times were taken.
  if (std::exchange(isAudited_, false) &&
      score.mean() - sample > std::max(leastSurprise, errorsToLose * errorBetween(score, {.count = 1})))
    std::ranges::fill(scores_, Score{});
  else if (isDecided_)
    return;
  ++score.count;
  score.sum += sample;
  score.squares += sample * sample;
  enoughSamples_ = static_cast<unsigned>(
      std::clamp<double>(std::exp(score.mean()) * workItems / secondsPerSample, leastSamples, mostSamples));
  judge();
}

unsigned Contest::repeats() const {
  unsigned repeats = 0;
  for (const Score &score : scores_)
    repeats += std::max(score.count, 1U) - 1;
  return repeats;
}

double Contest::errorBetween(const Score &a, const Score &b) const {
  double deviations = assumedSamples * assumedSpread * assumedSpread;
  for (const Score &score : scores_)
    if (score.count != 0)
      deviations += std::max(score.squares - score.sum * score.mean(), 0.0);
  return std::sqrt(deviations / (assumedSamples + repeats()) * (1.0 / a.count + 1.0 / b.count));
}

void Contest::judge() {
  const Score *fastest = nullptr;
  for (const Score &score : scores_)
    if (!score.isOut && score.count >= 2 && (!fastest || score.mean() < fastest->mean()))
      fastest = &score;
  const auto isBehindBy = [&](const Score &score, double errors) {
    return fastest && score.count != 0 &&
           score.mean() - fastest->mean() > errors * errorBetween(score, *fastest);
  };

  bool isClear = fastest != nullptr;
  for (std::size_t index = 0; index < scores_.size(); ++index) {
    const Score &score = scores_[index];
    isTrailing_[index] = score.isOut || isBehindBy(score, errorsToLose);
    const double tolerance = score.count >= enoughSamples_ ? roughEnough : fineEnough;
    isClear = isClear && (isTrailing_[index] || &score == fastest || score.count >= mostSamples ||
                          (score.count != 0 && errorBetween(score, *fastest) < tolerance));
  }
  isDecided_ = isClear && (repeats() >= std::min(leastRepeats, enoughSamples_) ||
                           std::ranges::count(scores_, false, &Score::isOut) == 1);

  // The cost model's favourite leads, unless it is slower by more than the error.
  const Score &favourite =
      scores_[std::find(isTrailing_.begin(), isTrailing_.end(), false) - isTrailing_.begin()];
  leader_ = (isBehindBy(favourite, 1) ? fastest : &favourite) - scores_.data();
  if (isDecided_ && scores_.size() > 1)
    for (Score &score : scores_)
      score.isOut = &score != &scores_[leader_];
}

} // namespace clptx::core
