#include <gtest/gtest.h>

#include <cmath>

#include "tests/unit/history/simulation.h"

namespace sextant::history {
namespace {

constexpr uint64_t kSeeds = 200;
constexpr double kNoise = 0.08;

// From ten times faster than the original to a hundred times slower, and most often about alike.
std::vector<double> random_times(std::mt19937_64& random, double original) {
  constexpr std::array kFactors{0.1, 0.5, 0.8, 0.95, 1.0, 1.0, 1.05, 1.2, 1.35, 2.0, 100.0};
  std::vector times{original};
  for (int i = 0; i < 6; ++i) times.push_back(original * kFactors.at(random() % kFactors.size()));
  return times;
}

TEST(Policy, TwentyRunsLoseLittleWhateverTheCandidates) {
  for (uint64_t seed = 0; seed < kSeeds; ++seed) {
    std::mt19937_64 random(seed);
    EXPECT_LE(Simulation(seed).ratio(20, random_times(random, 1), 0.5), 1.15) << seed;
  }
}

TEST(Policy, HopelessCandidatesCostLessAndLess) {
  Simulation simulation(1, kNoise);
  const std::vector times{1.0, kForever, kForever, kForever, kForever};
  EXPECT_LE(simulation.ratio(20, times, 0.5), 1.15);
  EXPECT_LE(simulation.ratio(200, times, 0.5), 1.06);
  EXPECT_LE(simulation.ratio(2000, times, 0.5), 1.04);
}

TEST(Policy, SettlesNearTheFastestDespiteNoise) {
  for (uint64_t seed = 0; seed < kSeeds; ++seed) {
    std::mt19937_64 random(seed);
    const std::vector<double> times = random_times(random, 1);
    Simulation simulation(seed, kNoise);
    simulation.ratio(250, times, 0.5);
    EXPECT_LE(simulation.ratio(100, times, 0.5), 1.3 * std::ranges::min(times)) << seed;
  }
}

TEST(Policy, AClearGainIsTakenFromTheThirdRun) {
  Simulation simulation;
  simulation.ratio(2, {1, 0.2}, 0.2);
  EXPECT_TRUE(simulation.run({1, 0.2}, 0.2).lesson.adopted);
  EXPECT_EQ(simulation.run({1, 0.2}, 0.2).first, 1);
}

TEST(Policy, AGainWithinTheNoiseIsNotTaken) {
  Simulation simulation;
  for (int i = 0; i < 100; ++i) EXPECT_FALSE(simulation.run({1, 0.97}, 0.5).lesson.adopted);
}

TEST(Policy, AFirstRunIsNeverFourTimesAsSlow) {
  for (int step = 0; step < 300; ++step) {
    const double original = 0.001 * std::pow(1.05, step);
    const double seconds =
        Simulation().run({original, kForever}, 0.01).seconds - Simulation::kCallSeconds;
    EXPECT_LE(seconds, original < 0.25 ? original + 1e-9 : 3.3 * original);
  }
}

TEST(Policy, AHopelessOriginalIsRescuedEvenIfTheEstimateIsFarOff) {
  Simulation simulation;
  EXPECT_LT(simulation.run({kForever, 5}, 0.01).seconds, 30);
  simulation.run({kForever, 5}, 0.01);
  for (int i = 0; i < 15; ++i) EXPECT_NEAR(simulation.run({kForever, 5}, 0.01).seconds, 5, 0.01);
}

// By the baseline's new time, against 1 as written: a little worse, clearly worse and hopeless.
TEST(Policy, ABaselineThatComesToLoseIsGivenUpWithinThreeRuns) {
  for (const double shifted : {1.3, 2.0, 10.0, kForever}) {
    for (uint64_t seed = 0; seed < 20; ++seed) {
      Simulation simulation(seed, 0.05);
      simulation.ratio(12, {1, 0.6}, 0.5);
      ASSERT_EQ(simulation.shape.classes(0).baseline(), 1);
      bool reverted = false;
      for (int i = 0; i < 3; ++i) reverted |= simulation.run({1, shifted}, 0.5).lesson.reverted;
      EXPECT_TRUE(reverted) << shifted << " " << seed;
      EXPECT_LE(simulation.ratio(20, {1, shifted}, 0.5), 1.15);
    }
  }
}

TEST(Policy, ABaselineSurvivesOneSlowRunAndGrowthOfAllForms) {
  Simulation simulation;
  simulation.ratio(10, {1, 0.2}, 0.2);
  EXPECT_FALSE(simulation.run({1, 1.2}, 0.2).lesson.reverted);
  simulation.ratio(10, {4, 0.8}, 0.2);
  EXPECT_LE(simulation.ratio(10, {4, 0.8}, 0.2), 0.21);
}

TEST(Policy, NewStatisticsShowThatTheOriginalHasBecomeFaster) {
  Simulation simulation;
  simulation.ratio(10, {1, 0.4}, 0.3);
  simulation.tables.set_statistics(1);
  EXPECT_TRUE(simulation.run({0.1, 0.4}, 0.3).lesson.reverted);
}

TEST(Policy, ALoserIsTriedAgainOnceTheSchemaHasChanged) {
  Simulation simulation;
  simulation.ratio(60, {1, 5}, 0.5);
  EXPECT_GT(simulation.ratio(10, {1, 0.1}, 0.5), 1);
  simulation.tables.set_schema(1);
  EXPECT_LT(simulation.ratio(10, {1, 0.1}, 0.5), 0.2);
}

TEST(Policy, LiteralsWithOtherEstimatesGetBaselinesOfTheirOwn) {
  Simulation simulation(1, kNoise);
  const std::vector light{0.05, 0.01};
  const std::vector heavy{2.0, 40.0};
  for (int i = 0; i < 30; ++i) {
    const Simulation::Run first = simulation.run(light, 0.01);
    const Simulation::Run second = simulation.run(heavy, 1);
    if (i < 10) continue;
    EXPECT_EQ(first.finisher, 1);
    EXPECT_EQ(second.finisher, 0);
  }
}

// One run in four has heavy literals, of which the estimates know nothing.
double ratio_with_two_peaks(uint64_t seed, const std::vector<double>& light,
                            const std::vector<double>& heavy) {
  std::mt19937_64 random(seed);
  Simulation simulation(seed, kNoise);
  double seconds = 0;
  double as_written = 0;
  for (int i = 0; i < 300; ++i) {
    const Simulation::Run run = simulation.run(random() % 4 == 0 ? heavy : light, 0.3);
    seconds += run.seconds;
    as_written += run.as_written;
  }
  return seconds / as_written;
}

TEST(Policy, TwoPeaksThatEstimatesMissLoseLittleAndStillGain) {
  for (uint64_t seed = 0; seed < 50; ++seed) {
    EXPECT_LE(ratio_with_two_peaks(seed, {0.1, 0.02}, {2, kForever}), 1.15) << seed;
    EXPECT_LE(ratio_with_two_peaks(seed, {0.1, 0.1}, {2, 2}), 1.15) << seed;
    EXPECT_LE(ratio_with_two_peaks(seed, {0.1, 0.02}, {2, 0.2}), 0.4) << seed;
  }
}

TEST(Policy, AFormIsNotKeptForLightLiteralsThatTheOriginalNeverHad) {
  const std::vector<double> heavy{1, 1.03};
  const std::vector<double> light{0.08, 0.45};
  Simulation simulation(1);
  for (int run = 0; run < 15; ++run)
    simulation.run(run % 5 == 2 || run % 5 == 4 ? light : heavy, 0.5);
  EXPECT_EQ(simulation.shape.classes(0).baseline(), kOriginal);
}

TEST(Policy, AFormThatFailsIsNotStartedAgain) {
  Simulation simulation;
  simulation.ratio(5, {1, 0.2}, 0.2);
  EXPECT_TRUE(simulation.run({1, kFails}, 0.2).lesson.reverted);
  for (int i = 0; i < 300; ++i) EXPECT_EQ(simulation.run({1, kFails}, 0.2).first, 0);
}

TEST(Policy, ACallerThatCannotCapGetsTheBaselineAndNoTrial) {
  Simulation simulation;
  simulation.caps = false;
  EXPECT_NEAR(simulation.ratio(20, {1, 0.2, 0.1}, 0.2), 1, 0.01);
  simulation.caps = true;
  simulation.ratio(2, {1, 0.2, 0.1}, 0.2);
  simulation.caps = false;
  for (int i = 0; i < 20; ++i) EXPECT_EQ(simulation.run({1, 0.2, 0.1}, 0.2).first, 1);
  simulation.ratio(2, {1, 3, 0.1}, 0.2);
  EXPECT_EQ(simulation.run({1, 3, 0.1}, 0.2).first, 0);
}

TEST(Policy, AQueryQuickerThanTheCallIsLeftAlone) {
  Simulation simulation;
  for (int i = 0; i < 20; ++i) EXPECT_EQ(simulation.run({0.001, 0.0001}, 0.001).first, 0);
  EXPECT_EQ(unasked_runs(simulation.shape), 100);

  Simulation slow;
  slow.ratio(20, {1, 2}, 0.5);
  EXPECT_EQ(unasked_runs(slow.shape), 0);
}

TEST(Policy, NoReportsGrowAShapeWithoutBound) {
  std::mt19937_64 random(1);
  Shape shape;
  for (int i = 0; i < 20'000; ++i) {
    Ticket ticket;
    ticket.set_purpose(static_cast<Ticket::Purpose>(1 + (random() % 5)));
    ticket.mutable_situation()->set_log_seconds(
        static_cast<float>(random() % (i < 10'000 ? 2 : 40)));
    ticket.add_forms();
    for (int form = 0; form < 2; ++form) ticket.add_forms()->set_outline(std::to_string(random()));
    std::vector<Attempt> attempts(1 + (random() % 4));
    for (Attempt& attempt : attempts)
      attempt = {random() % 3, static_cast<Outcome>(random() % 3),
                 static_cast<double>(random() % 3) * 1e3};
    learn(shape, ticket, attempts, static_cast<double>(random() % 2));
    ASSERT_LT(shape.ByteSizeLong(), 6'000);
    ASSERT_TRUE(std::isfinite(shape.balance() + shape.saved_seconds()));
    Shape copy = shape;
    ticket.clear_forms();
    const auto none = [](LiteralClass&) { return std::optional<StoredCandidate>(); };
    ASSERT_EQ(advise(copy, true, none, ticket).back().cap_seconds, 0);
  }
}

}  // namespace
}  // namespace sextant::history
