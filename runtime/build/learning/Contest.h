// Finds the fastest of some candidates from a program's own launches. They take turns at random, so times
// that vary with the data, in whatever rhythm, widen the error but favour none.
#pragma once

#include <climits>
#include <random>
#include <vector>

namespace clptx::core {

/// Sums over the logarithms of a candidate's times.
struct Score {
  unsigned count = 0;
  double sum = 0, squares = 0;
  /// It has lost for good.
  bool isOut = false;

  double mean() const { return sum / count; }
};

class Contest {
public:
  Contest() = default;
  /// In the order in which the compiler's cost model prefers them. They may bring scores from before.
  explicit Contest(std::vector<Score> scores);

  struct Turn {
    std::size_t candidate;
    bool isTimed;
  };
  /// Call it for each launch. Each timed turn is answered by record(), in any order and however late.
  Turn next(std::minstd_rand &random, unsigned launchesPerTrial);
  /// In place of next(), for a launch that must not pay for a trial: the cost model's favourite, unless
  /// another has been clearly quicker.
  Turn nextWithoutTrial();
  void record(std::size_t candidate, double seconds, double workItems);

  /// The best as far as is known.
  std::size_t leader() const { return leader_; }
  bool isDecided() const { return isDecided_; }
  /// A decision from before is checked by one timed turn, and forgotten if that is far quicker than it was.
  bool wantsTurns() const { return !isDecided_ || needsAudit_; }
  const std::vector<Score> &scores() const { return scores_; }

private:
  double errorBetween(const Score &a, const Score &b) const;
  unsigned repeats() const;
  void judge();

  std::vector<Score> scores_;
  /// Timed turns that have no answer yet.
  std::vector<unsigned> underWay_;
  /// These get no turns, unless the times prove to vary more than it seemed.
  std::vector<bool> isTrailing_;
  std::size_t leader_ = 0;
  /// After so many of each, a rough comparison will do.
  unsigned enoughSamples_ = UINT_MAX;
  bool isDecided_ = false, needsAudit_ = false, isAudited_ = false;
};

} // namespace clptx::core
