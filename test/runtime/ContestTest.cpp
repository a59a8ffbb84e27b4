// The choice among candidates, on made-up times.
#include "runtime/build/learning/Contest.h"

#include <gtest/gtest.h>

#include <cmath>
#include <functional>

namespace clptx::core {
namespace {

struct Outcome {
  Contest contest;
  std::vector<unsigned> turns;
};

/// `dataFactor` scales a launch's time, whichever candidate runs it.
Outcome play(const std::vector<double> &seconds, unsigned seed,
             const std::function<double(unsigned)> &dataFactor, std::vector<Score> scores = {}) {
  scores.resize(seconds.size());
  Outcome outcome{Contest(scores), std::vector<unsigned>(seconds.size())};
  std::minstd_rand random(seed);
  for (unsigned launch = 0; launch < 2000; ++launch) {
    const auto [candidate, isTimed] = outcome.contest.next(random, 3);
    ++outcome.turns[candidate];
    if (isTimed)
      outcome.contest.record(candidate, seconds[candidate] * dataFactor(launch), 1);
  }
  return outcome;
}

double steady(unsigned) { return 1; }

TEST(Contest, AClearLoserRunsOnlyAFewTimes) {
  for (unsigned seed = 1; seed <= 50; ++seed) {
    const auto [contest, turns] = play({1e-3, 5e-3, 2e-3}, seed, steady);
    EXPECT_TRUE(contest.isDecided());
    EXPECT_EQ(contest.leader(), 0);
    EXPECT_LE(turns[1], 2);
    EXPECT_LE(turns[2], 3);
  }
}

TEST(Contest, TheFavouriteLosesToASmallSteadyLead) {
  for (unsigned seed = 1; seed <= 50; ++seed)
    EXPECT_EQ(play({1.03e-3, 1e-3}, seed, steady).contest.leader(), 1);
}

TEST(Contest, TimesThatVaryWithTheDataDoNotFoolIt) {
  const std::function<double(unsigned)> rhythms[] = {[](unsigned launch) { return launch % 2 ? 4.0 : 1.0; },
                                                     [](unsigned launch) { return 1.0 + launch % 3; },
                                                     [](unsigned launch) { return 1.0 + launch / 20.0; }};
  for (const auto &rhythm : rhythms) {
    unsigned wrong = 0;
    for (unsigned seed = 1; seed <= 200; ++seed)
      wrong += play({1.5e-3, 1e-3, 1.5e-3}, seed, rhythm).contest.leader() != 1;
    EXPECT_LE(wrong, 4);
  }
}

TEST(Contest, ShortLaunchesThatVaryWildlyGetMoreTurns) {
  const auto levels = [](unsigned launch) { return 1.0 + launch % 7 * (launch % 7); };
  unsigned wrong = 0;
  for (unsigned seed = 1; seed <= 200; ++seed)
    wrong += play({2e-6, 1e-6, 2e-6}, seed, levels).contest.leader() != 1;
  EXPECT_LE(wrong, 8);
}

/// Each run launches once. The first had only the last candidate, the plain entry.
std::string playRuns(const std::function<double(unsigned run, std::size_t candidate)> &seconds) {
  std::vector<Score> scores{
      {}, {}, {.count = 1, .sum = std::log(seconds(0, 2)), .squares = std::pow(std::log(seconds(0, 2)), 2)}};
  std::string chosen;
  for (unsigned run = 1; run <= 12; ++run) {
    Contest contest(scores);
    const auto [candidate, isTimed] = contest.nextWithoutTrial();
    if (isTimed)
      contest.record(candidate, seconds(run, candidate), 1);
    scores = contest.scores();
    chosen += std::to_string(candidate);
  }
  return chosen;
}

TEST(Contest, TimesOfLoneLaunchesAddUpAcrossRuns) {
  EXPECT_EQ(playRuns([](unsigned, std::size_t candidate) { return candidate == 0 ? 1e-3 : 2e-3; }),
            "000000000000");
  EXPECT_EQ(playRuns([](unsigned, std::size_t candidate) { return candidate == 0 ? 2.5e-3 : 2e-3; }),
            "002222222222");
  EXPECT_EQ(playRuns([](unsigned run, std::size_t candidate) {
              return candidate == 2 ? 2e-3 : run == 1 ? 3e-3 : 1e-3;
            }),
            "000000000000");
}

TEST(Contest, ADecisionCarriesOver) {
  const Outcome second = play({2e-3, 1e-3}, 2, steady, play({2e-3, 1e-3}, 1, steady).contest.scores());
  EXPECT_EQ(second.turns, (std::vector<unsigned>{0, 2000}));
}

TEST(Contest, ADecisionFromABusyDeviceIsTakenAgain) {
  const Outcome busy = play({5e-3, 9e-3}, 1, steady);
  ASSERT_EQ(busy.contest.leader(), 0);
  EXPECT_EQ(play({2e-3, 1e-3}, 2, steady, busy.contest.scores()).contest.leader(), 1);
}

TEST(Contest, WithoutAnswersTheFavouriteRuns) {
  Contest contest{std::vector<Score>(3)};
  std::minstd_rand random(1); // NOLINT(bugprone-random-generator-seed)
  unsigned others = 0;
  for (int launch = 0; launch < 1000; ++launch)
    others += contest.next(random, 3).candidate != 0;
  EXPECT_LE(others, 4);
}

} // namespace
} // namespace clptx::core
