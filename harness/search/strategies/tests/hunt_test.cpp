#include <gmock/gmock.h>

#include <string>
#include <utility>
#include <vector>

#include <twinrun/explore/explore.hpp>
#include <twinrun/search/hunt.hpp>

#include "scenarios.hpp"

namespace twinrun::exploring {
namespace {

/// The fault needs five exact readings, and no branch shows that a run came close.
const std::string gauge = R"(
let level = atomic(0)
let done = channel(1)
fn writer() {
  for i in 1..9 { store(level, i) }
  send(done, 1)
}
fn reader() {
  a = load(level)
  b = load(level)
  c = load(level)
  d = load(level)
  e = load(level)
  assert(not (a == 1 and b == 3 and c == 3 and d == 6 and e == 7))
}
fn main() {
  scope {
    spawn writer()
    spawn reader()
    recv(done)
  }
})";

using Edits = std::vector<std::pair<std::string, std::string>>;

oracle::Scenario edited_gauge(const Edits& edits) {
  std::string text = gauge;
  for (const auto& [before, after] : edits) text.replace(text.find(before), before.size(), after);
  return oracle::parse(text);
}

/// As a replay file has it: with no places.
search::Schedule saved_failure(const oracle::Scenario& scenario) {
  const search::Program program = program_of(scenario);
  trace::Trace events =
      search::follow(program, search::hunt(program, {.runs = 100'000}).found.value().schedule).execution.events;
  for (trace::Event& event : events) event.place = {};
  search::Schedule saved = search::schedule_of(events);
  saved.events = events;
  return saved;
}

TEST(Near, TheFaultTakesHundredsOfRunsUnaided) {
  const auto scenario = edited_gauge({});
  std::uint64_t runs = 0;
  for (std::uint64_t seed = 0; seed < 10; ++seed) runs += search::hunt(program_of(scenario), {.seed = seed}).runs;
  EXPECT_GT(runs, 10 * 200U);
}

TEST(Near, AnUnchangedProgramFailsInTheFirstRun) {
  const auto scenario = edited_gauge({});
  const search::Schedule saved = saved_failure(scenario);
  EXPECT_TRUE(search::hunt(program_of(scenario), {.runs = 1, .near = {saved}}).found);
  EXPECT_TRUE(search::hunt(program_of(scenario), {.runs = 1, .near = {{saved.moves, saved.tasks}}}).found);
  for (const auto& path : corpus_files("bugs")) {
    if (path.stem().string().ends_with("_fixed")) continue;
    const oracle::Scenario faulty = oracle::load(path);
    EXPECT_TRUE(search::hunt(program_of(faulty), {.runs = 1, .near = {saved_failure(faulty)}}).found) << path;
  }
}

TEST(Near, AFaultIsCaughtAgainSoonAfterEdits) {
  const Edits::value_type object{"let level", "let stats = atomic(0)\nlet log = mutex()\n\nlet level"};
  const Edits operations{object,
                         {"{ store(level, i) }", "{ store(stats, i); store(level, i); with(log) { print(i) } }"},
                         {"  b = load", "  load(stats)\n  b = load"},
                         {"  d = load", "  with(log) { sleep(1) }\n  d = load"}};
  const Edits task{object,
                   {"fn main", "fn watcher() { for i in 0..5 { load(level); add(stats, 1) } }\nfn main"},
                   {"spawn writer()", "spawn watcher(); spawn writer()"}};
  Edits both = operations;
  both.insert(both.end(), task.begin() + 1, task.end());
  const std::vector<Edits> changes{operations,
                                   task,
                                   both,
                                   {{"  c = load", "  load(level)\n  c = load"}},
                                   {{"spawn writer()\n    spawn reader()", "spawn reader(); spawn writer()"}}};
  const auto original = edited_gauge({});
  for (const Edits& edits : changes) {
    const auto changed = edited_gauge(edits);
    // Undoing an edit removes what it added.
    for (const auto& [before, after] : {std::pair(&original, &changed), std::pair(&changed, &original)}) {
      const search::Schedule saved = saved_failure(*before);
      for (std::uint64_t seed = 0; seed < 5; ++seed) {
        EXPECT_TRUE(search::hunt(program_of(*after), {.runs = 10, .seed = seed, .near = {saved}}).found)
            << "seed " << seed << ", from" << before->source << "\nto" << after->source;
      }
    }
  }
}

TEST(Near, AScheduleThatDoesNotFitLeavesTheUsualSearch) {
  const std::vector<search::Schedule> strangers{saved_failure(edited_gauge({})), {}};
  const auto faulty = bug("twostage");
  EXPECT_TRUE(search::hunt(program_of(faulty), {.near = strangers}).found);
  const auto sound = bug("etcd_6857_fixed");
  const search::Hunt hunt = search::hunt(program_of(sound), {.runs = 100, .near = strangers});
  EXPECT_FALSE(hunt.found);
  EXPECT_EQ(hunt.runs, 100U);
}

TEST(Hunt, StopsWhenAskedTo) {
  const auto sound = bug("etcd_6857_fixed");
  int asked = 0;
  const search::Hunt hunt = search::hunt(program_of(sound), {.should_stop = [&] { return ++asked == 3; }});
  EXPECT_TRUE(hunt.stopped);
  EXPECT_EQ(hunt.runs, 3U);
  EXPECT_FALSE(search::hunt(program_of(sound), {.runs = 1, .should_stop = [] { return true; }}).stopped);
}

}  // namespace
}  // namespace twinrun::exploring
