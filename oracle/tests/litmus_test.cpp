#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <map>
#include <stdexcept>

#include <twinrun/oracle/litmus.hpp>

namespace twinrun::oracle {
namespace {

using LitmusLines = std::set<std::string>;
using LitmusAnswers = std::map<std::string, std::string>;

const Litmus& classic(const std::string& name) {
  static const std::vector<NamedLitmus> all = named_litmus_tests();
  const auto found = std::ranges::find(all, name, &NamedLitmus::name);
  if (found == all.end()) throw std::invalid_argument("no litmus test is named " + name);
  return found->litmus;
}

/// Runs every interleaving, which the oracle never does, and so checks how it lists executions.
struct Interleaving {
  explicit Interleaving(const Litmus& program) : litmus(&program) {}

  void finish(LitmusLines& outcomes) const {
    bool ended = true;
    for (std::size_t thread = 0; thread < litmus->threads.size(); ++thread) {
      if (done[thread] == litmus->threads[thread].size()) continue;
      ended = false;
      Interleaving next = *this;
      next.step(thread);
      next.finish(outcomes);
    }
    if (!ended) return;
    std::string line;
    for (const std::string& part : given) line += part;
    for (int location = 0; location < litmus->atomic_locations(); ++location)
      line += std::to_string(atomic[location]) + " ";
    line.pop_back();
    outcomes.insert(line);
  }

  void step(std::size_t thread) {
    using Kind = LitmusOperation::Kind;
    const LitmusOperation& operation = litmus->threads[thread][done[thread]++];
    int& cell = (operation.is_plain() ? plain : atomic)[operation.location];
    const bool skipped = operation.guard && *operation.guard != latest[thread];
    if (operation.reads()) given[thread] += std::to_string(skipped ? -1 : cell) + " ";
    if (operation.reads() && !operation.is_plain()) latest[thread] = cell;
    if (skipped || (operation.kind == Kind::compare_exchange && cell != operation.expected)) return;
    if (operation.may_write()) cell = operation.value + (operation.kind == Kind::fetch_add ? cell : 0);
  }

  const Litmus* litmus;
  std::array<std::size_t, Litmus::max_threads> done{};
  std::array<int, Litmus::max_threads> latest{};
  std::array<std::string, Litmus::max_threads> given;
  std::array<int, Litmus::max_locations> atomic{};
  std::array<int, Litmus::max_locations> plain{};
};

TEST(Litmus, AllowsTheWeakOutcomesOfTheClassics) {
  const LitmusAnswers allowed = {
      {"SB", "0 0 1 1"},
      {"SB+release+acquire", "0 0 1 1"},
      {"SB+one-acquire", "0 0 1 1"},
      {"SB+acq_rel-fences", "0 0 1 1"},
      {"SB+exchanges", "0 0 0 0 1 1"},
      {"SB+own-reads", "1 0 1 0 1 1"},
      {"SB+failed-cas", "0 0 1 1"},
      {"MP", "1 0 1 1"},
      {"MP+release", "1 0 1 1"},
      {"MP+acquire", "1 0 1 1"},
      {"MP+swapped-fences", "1 0 1 1"},
      {"MP+failed-cas", "1 0 1 1"},
      {"IRIW", "1 0 1 0 1 1"},
      {"IRIW+release+acquire", "1 0 1 0 1 1"},
      {"IRIW+seq_cst-loads", "1 0 1 0 1 1"},
      {"IRIW+acq_rel-fences", "1 0 1 0 1 1"},
      {"IRIW+acquire+seq_cst", "1 0 1 0 1 1"},
      {"2+2W", "1 1"},
      {"2+2W+release", "1 1"},
      {"WRC", "1 1 0 1 1"},
      {"RWC+release+acquire", "1 0 0 1 1"},
      {"RWC+acquire+seq_cst", "1 0 0 1 1"},
      {"R+release+acquire", "0 1 2"},
      {"S", "1 2 1"},
      {"Z6.U", "1 3 0 1 3"},
      {"sequence+own-store", "2 0 1 2"},
      {"sequence+other-store", "1 2 0 1 2"},
  };
  for (const auto& [name, outcome] : allowed) {
    EXPECT_TRUE(outcomes_of(classic(name)).allowed.contains(outcome)) << name;
    EXPECT_FALSE(outcomes_of(classic(name), LitmusModel::sequential).allowed.contains(outcome)) << name;
  }
}

TEST(Litmus, ForbidsWhatTheAxiomsForbid) {
  const LitmusAnswers forbidden = {
      {"SB+seq_cst", "0 0 1 1"},
      {"SB+fences", "0 0 1 1"},
      {"SB+fence+seq_cst", "0 0 1 1"},
      {"SB+failed-seq_cst-cas", "0 0 1 1"},
      {"MP+release+acquire", "1 0 1 1"},
      {"MP+fences", "1 0 1 1"},
      {"MP+fence+acquire", "1 0 1 1"},
      {"MP+release+fence", "1 0 1 1"},
      {"MP+failed-acquire-cas", "1 0 1 1"},
      {"LB", "1 1 1 1"},
      {"LB+release+acquire", "1 1 1 1"},
      {"IRIW+seq_cst", "1 0 1 0 1 1"},
      {"IRIW+fences", "1 0 1 0 1 1"},
      {"2+2W+seq_cst", "1 1"},
      {"2+2W+fences", "1 1"},
      {"CoRR", "1 0 1"},
      {"CoRR+two-writers", "1 2 2 1 2"},
      {"CoWW", "0 1"},
      {"CoWR", "2 1"},
      {"CoRW", "2 2"},
      {"WRC+release+acquire", "1 1 0 1 1"},
      {"RWC+seq_cst", "1 0 0 1 1"},
      {"RWC+fences", "1 0 0 1 1"},
      {"W+RWC", "1 0 0 1 1 1"},
      {"R+seq_cst", "0 1 2"},
      {"R+fences", "0 1 2"},
      {"S+release+acquire", "1 2 1"},
      {"Z6.U+seq_cst", "1 3 0 1 3"},
      {"strongly-before", "1 0 0 1 1 1"},
      {"strongly-before+one-location", "2 0 0 2 1"},
      {"sequence+update", "1 11 0 1 11"},
      {"sequence+two-updates", "1 11 2 0 1 2"},
      {"sequence+fence", "1 11 0 1 11"},
      {"two-additions", "0 0 1"},
      {"two-cas", "0 0 2"},
  };
  for (const auto& [name, outcome] : forbidden) {
    const LitmusLines allowed = outcomes_of(classic(name)).allowed;
    EXPECT_FALSE(allowed.contains(outcome)) << name;
    // An outcome of the wrong length would be absent for no good reason.
    ASSERT_FALSE(allowed.empty()) << name;
    EXPECT_EQ(std::ranges::count(outcome, ' '), std::ranges::count(*allowed.begin(), ' ')) << name;
  }
}

TEST(Litmus, JudgesRacesByTheOrdersAsWritten) {
  for (const LitmusModel model : {LitmusModel::weak, LitmusModel::sequential}) {
    for (const char* name : {"data", "data+late-fence", "data+late-write", "data+no-guard", "data+own-store"}) {
      EXPECT_TRUE(outcomes_of(classic(name), model).race) << name;
    }
    for (const char* name :
         {"data+release+acquire", "data+fences", "data+only-reads", "data+update", "Dekker+seq_cst"}) {
      EXPECT_FALSE(outcomes_of(classic(name), model).race) << name;
    }
  }
  EXPECT_TRUE(outcomes_of(classic("Dekker+release+acquire")).race);
  EXPECT_FALSE(outcomes_of(classic("Dekker+release+acquire"), LitmusModel::sequential).race);
}

TEST(Litmus, ListsReadsAndThenFinalValues) {
  EXPECT_EQ(outcomes_of(classic("data+release+acquire")).allowed, (LitmusLines{"0 -1 1", "1 1 1"}));
  EXPECT_EQ(outcomes_of(classic("data")).allowed, (LitmusLines{"0 -1 1", "1 0 1", "1 1 1"}));
  EXPECT_EQ(outcomes_of(classic("data")).without_race, LitmusLines{"0 -1 1"});
  EXPECT_EQ(outcomes_of(classic("two-cas")).allowed, (LitmusLines{"0 1 1", "2 0 2"}));
  EXPECT_EQ(outcomes_of(parse_litmus("store z 7 relaxed | fence seq_cst")).allowed, LitmusLines{"0 0 7"});
}

TEST(Litmus, SequentialOutcomesAreTheInterleavings) {
  for (std::uint64_t seed = 0; seed < 150; ++seed) {
    Litmus litmus = litmus_numbered(seed);
    SCOPED_TRACE(to_string(litmus));
    LitmusLines interleaved;
    Interleaving(litmus).finish(interleaved);
    EXPECT_EQ(outcomes_of(litmus, LitmusModel::sequential).allowed, interleaved);
    EXPECT_TRUE(std::ranges::includes(outcomes_of(litmus).allowed, interleaved));

    for (auto& thread : litmus.threads) {
      for (LitmusOperation& operation : thread) operation.order = operation.failure_order = MemoryOrder::seq_cst;
    }
    const LitmusOutcomes strongest = outcomes_of(litmus);
    EXPECT_EQ(strongest.race, outcomes_of(litmus, LitmusModel::sequential).race);
    EXPECT_TRUE(strongest.race || strongest.allowed == interleaved);
  }
}

TEST(Litmus, GeneratedProgramsAreSmallAndSurviveTheirText) {
  for (std::uint64_t seed = 0; seed < 3000; ++seed) {
    const Litmus litmus = litmus_numbered(seed);
    ASSERT_EQ(parse_litmus(to_string(litmus)), litmus) << seed;
    std::size_t operations = 0;
    for (const auto& thread : litmus.threads) {
      operations += thread.size();
      std::array<int, Litmus::max_locations> reads{};
      for (const LitmusOperation& operation : thread)
        reads[operation.location] += operation.reads() && !operation.is_plain();
      ASSERT_LE(std::ranges::max(reads), 3) << seed;
    }
    ASSERT_LE(operations, 9U) << seed;
  }
}

TEST(Litmus, GeneratedProgramsTellTheModelsApart) {
  int weak = 0;
  int racy = 0;
  int race_free = 0;
  for (std::uint64_t seed = 0; seed < 500; ++seed) {
    const Litmus litmus = litmus_numbered(seed);
    const LitmusOutcomes found = outcomes_of(litmus);
    weak += found.allowed != outcomes_of(litmus, LitmusModel::sequential).allowed;
    if (std::ranges::any_of(litmus.threads.front(), &LitmusOperation::is_plain)) ++(found.race ? racy : race_free);
  }
  EXPECT_GT(weak, 150);
  EXPECT_GT(racy, 25);
  EXPECT_GT(race_free, 25);
}

TEST(Litmus, ASeedMeansTheSameEverywhere) {
  EXPECT_EQ(to_string(litmus_numbered(2)),
            "write a 1; load x acquire; store y 1 seq_cst | cas y 0 2 seq_cst seq_cst | "
            "store y 3 release; load y acquire; if 1 read a; store x 1 release");
}

TEST(Litmus, ReadsAnySpacing) {
  EXPECT_EQ(to_string(parse_litmus("\tcas y 1  2 acq_rel acquire;if 1 write b 3|fence release\r\n")),
            "cas y 1 2 acq_rel acquire; if 1 write b 3 | fence release");
}

TEST(Litmus, SaysWhatIsWrongWithAProgram) {
  std::string too_long = "read a";
  for (std::size_t count = 1; count < Litmus::max_operations; ++count) too_long += "; read a";
  const LitmusAnswers mistakes = {
      {"", "found nothing"},
      {"load a relaxed", "expected one of x, y, z, but found 'a'"},
      {"store x 1x relaxed", "expected a number"},
      {"store x -1 relaxed", "a value must be from 0"},
      {"read a relaxed", "expected ';' or '|'"},
      {"load x release", "a load cannot release"},
      {"store x 1 acq_rel", "a store cannot acquire"},
      {"cas x 0 1 seq_cst release", "a failure order cannot release"},
      {"read a; if 1 read a", "needs an earlier atomic read"},
      {"load x relaxed; if 1 load x relaxed", "only a plain access"},
      {"read a | read a | read a | read a", "2 to 4 threads"},
      {too_long, "at most 16 operations"},
  };
  for (const auto& mistake : mistakes) {
    EXPECT_THAT([&] { parse_litmus("load x relaxed | " + mistake.first); },
                testing::ThrowsMessage<std::invalid_argument>(testing::HasSubstr(mistake.second)));
  }
}

}  // namespace
}  // namespace twinrun::oracle
