// Each check fails when it should: on a doctored trace, outcome or runtime.
#include <gtest/gtest.h>

#include <algorithm>

#include "support.hpp"

namespace twinrun::checks {
namespace {

using reports::Check;

CheckOptions only(std::uint64_t CheckOptions::* budget) {
  CheckOptions options = no_checks;
  options.*budget = CheckOptions().*budget;
  return options;
}

reports::Failure first_failure(const CheckOptions& options, const Hooks& hooks, Check expected) {
  const reports::ScenarioResult result = check(semantics_case("lost_update"), options, hooks);
  EXPECT_EQ(status_of(result, expected), reports::CheckStatus::failed) << findings_of(result);
  EXPECT_FALSE(result.proved);
  EXPECT_EQ(result.failures.at(0).check, expected);
  return result.failures.at(0);
}

Hooks doctoring(std::function<void(const CurrentRun&, trace::Execution&)> doctor) {
  return {.after_execution = std::move(doctor)};
}

void misread_first_load(trace::Execution& execution) {
  std::ranges::find(execution.events, trace::Op::load, &trace::Event::op)->value = "7";
}

/// A runtime that never switches away from the youngest task, whatever the strategy says.
class Stubborn final : public detail::Strategy {
 public:
  explicit Stubborn(detail::Strategy& asked) : asked_(asked) {}

  void begin(const detail::World& world) override { asked_.begin(Narrowed(world)); }
  std::size_t pick(const detail::World& world) override {
    const Narrowed narrowed(world);
    return asked_.pick(narrowed) == abandon ? abandon : narrowed.enabled().data() - world.enabled().data();
  }
  std::size_t choose(const detail::World& world, const detail::Choice& choice) override {
    return asked_.choose(Narrowed(world), choice);
  }
  void end(const detail::World& world) override { asked_.end(Narrowed(world)); }

 private:
  struct Narrowed final : detail::World {
    explicit Narrowed(const detail::World& world) : whole(world) {}
    std::span<const detail::Step> enabled() const override {
      const auto steps = whole.enabled();
      return steps.empty() ? steps : std::span(&*std::ranges::max_element(steps, {}, &detail::Step::task), 1);
    }
    std::uint32_t position_of(detail::TaskIndex task) const override {
      return !enabled().empty() && enabled().front().task == task ? 0 : detail::no_index;
    }
    std::vector<detail::Step> held_back() const override { return whole.held_back(); }
    std::span<const detail::TaskFacts> tasks() const override { return whole.tasks(); }
    std::span<const detail::ObjectFacts> objects() const override { return whole.objects(); }
    std::string task_name(detail::TaskIndex task) const override { return whole.task_name(task); }
    std::string object_name(detail::ObjectIndex object) const override { return whole.object_name(object); }
    const detail::Footprint& footprint() const override { return whole.footprint(); }
    std::uint64_t steps_taken() const override { return whole.steps_taken(); }
    std::uint64_t step_limit() const override { return whole.step_limit(); }
    std::uint64_t task_limit() const override { return whole.task_limit(); }
    const detail::World& whole;
  };

  detail::Strategy& asked_;
};

Hooks stubborn_p2() {
  return {.executor = [](Runtime runtime, detail::Settings settings, detail::FunctionRef<void()> body) {
    Stubborn stubborn(*settings.seeded.strategy);
    if (runtime == Runtime::p2) settings.seeded.strategy = &stubborn;
    return launch::execute(runtime, settings, body);
  }};
}

TEST(Doctored, IdenticalFailsIfOneRuntimeSchedulesInItsOwnWay) {
  const reports::Failure failure = first_failure(only(&CheckOptions::seeds), stubborn_p2(), Check::identical);
  EXPECT_EQ(failure.verdict, Verdict::mismatch);
  ASSERT_TRUE(failure.difference && failure.seed);
  EXPECT_NE(failure.difference->left, failure.difference->right);
}

TEST(Doctored, ARuntimeThatDiffersFromItselfIsNondeterministic) {
  const Hooks once = doctoring([done = false](const CurrentRun& run, trace::Execution& execution) mutable {
    if (run.runtime == Runtime::p2 && !std::exchange(done, true)) misread_first_load(execution);
  });
  const reports::Failure failure = first_failure(only(&CheckOptions::seeds), once, Check::identical);
  EXPECT_EQ(failure.verdict, Verdict::nondeterministic);
  EXPECT_EQ(failure.runtime, "p2");
}

TEST(Doctored, LegalFailsIfBothRuntimesAreWrongAlike) {
  const Hooks both = doctoring([](const CurrentRun&, trace::Execution& execution) { misread_first_load(execution); });
  const reports::Failure failure = first_failure(only(&CheckOptions::seeds), both, Check::legal);
  EXPECT_EQ(failure.rule, "atomics-sequential");
  EXPECT_EQ(failure.execution.events.at(failure.rejected_event.value()).value, "7");
  EXPECT_EQ(failure.place.line, 5U);
}

TEST(Doctored, AllowedFailsOnAnImpossibleOutputWithOrWithoutAList) {
  const Hooks three =
      doctoring([](const CurrentRun&, trace::Execution& execution) { execution.outcome.output = {"3"}; });
  CheckOptions options = only(&CheckOptions::free_runs);
  EXPECT_NE(first_failure(options, three, Check::allowed).message.find("\"3\""), std::string::npos);
  options.oracle_states = 1;
  EXPECT_NE(first_failure(options, three, Check::allowed).message.find("no schedule explains"), std::string::npos);
}

TEST(Doctored, AllowedFailsOnAListedOutcomeThatTheTasksDidNotSee) {
  const Hooks swapped = doctoring([](const CurrentRun&, trace::Execution& execution) {
    execution.outcome.output = {execution.outcome.output[0] == "1" ? "2" : "1"};
  });
  EXPECT_FALSE(first_failure(only(&CheckOptions::free_runs), swapped, Check::allowed).history.empty());
}

TEST(Doctored, CompleteFailsIfARuntimeCannotReachAnOutcome) {
  const reports::Failure failure = first_failure(only(&CheckOptions::exhaustive_steps), stubborn_p2(), Check::complete);
  EXPECT_EQ(failure.execution.outcome.output, std::vector<std::string>{"1"});
  EXPECT_FALSE(failure.execution.events.empty());
}

TEST(Doctored, CompleteFailsOnAnOutcomeTooMany) {
  const Hooks more =
      doctoring([](const CurrentRun&, trace::Execution& execution) { execution.outcome.output.resize(2); });
  EXPECT_EQ(first_failure(only(&CheckOptions::exhaustive_steps), more, Check::complete).verdict, Verdict::illegal);
}

}  // namespace
}  // namespace twinrun::checks
