#include <fmt/format.h>

#include <twinrun/application/errors.hpp>
#include <twinrun/application/failing_scenario.hpp>
#include <twinrun/application/helper.hpp>
#include <twinrun/application/keep_failure.hpp>
#include <twinrun/application/replays.hpp>
#include <twinrun/application/scenarios.hpp>
#include <twinrun/fuzz/fuzz.hpp>
#include <twinrun/generate/generate.hpp>
#include <twinrun/oracle/shrink.hpp>
#include <twinrun/runner/runner.hpp>

namespace twinrun::fuzz {
namespace {

using reports::Failure;
using reports::Report;

constexpr std::uint64_t cases_for_each_seed = 1'000'000;

class FuzzCase {
 public:
  FuzzCase(std::uint64_t seed, const FuzzOptions& options, application::Context context)
      : seed_(seed), name_(fmt::format("generated-{}", seed)), options_(options), context_(std::move(context)) {}

  const std::string& name() const { return name_; }

  Report run(workers::Heartbeat& heartbeat) const {
    Report report{.fuzz = {.cases = 1}};
    const oracle::Scenario scenario = generate::generate(seed_);
    for (const auto& [operation, count] : oracle::count_operations(scenario)) report.fuzz.operations[operation] = count;
    try {
      for (const Test test : {&FuzzCase::test_four_checks, &FuzzCase::test_internals}) {
        std::optional<Failure> failure = (this->*test)(scenario, report, heartbeat);
        if (!failure) continue;
        const oracle::Scenario smallest = application::shrink_failing(scenario, *failure, [&](const auto& candidate) {
          Report uncounted;
          return (this->*test)(candidate, uncounted, heartbeat);
        });
        keep(smallest, std::move(*failure), test, report);
        report.fuzz.proved = 0;
        break;
      }
    } catch (const runner::ShortOfResources&) {
      report.fuzz.inconclusive = report.fuzz.short_of_resources = 1;
    } catch (const oracle::LimitExceeded&) {
      report.fuzz.inconclusive = 1;
    } catch (const std::system_error& error) {
      if (!application::is_shortage(error)) throw;
      report.fuzz.inconclusive = report.fuzz.short_of_resources = 1;
    }
    return report;
  }

  Report blame(Failure failure) const {
    Report report{.fuzz = {.cases = 1}};
    keep(generate::generate(seed_), std::move(failure), &FuzzCase::test_four_checks, report);
    return report;
  }

 private:
  /// Gives the first failure, and counts its work into the report.
  using Test = std::optional<Failure> (FuzzCase::*)(const oracle::Scenario&, Report&, workers::Heartbeat&) const;

  std::optional<Failure> test_four_checks(const oracle::Scenario& scenario, Report& report,
                                          workers::Heartbeat& heartbeat) const {
    if (!context_.mutant.empty()) return std::nullopt;
    checks::CheckOptions options = checks::fuzzing_options(seed_);
    options.limits = context_.limits;
    checks::Hooks hooks = application::hooks_for(heartbeat);
    hooks.after_execution = [&](const checks::CurrentRun& activity, const trace::Execution& execution) {
      if (activity.mode == checks::Mode::seeded)
        ++report.fuzz.verdicts[std::string(to_string(execution.outcome.verdict))];
    };
    reports::ScenarioResult result = checks::check(scenario, options, hooks);
    report.fuzz.executions = result.executions();
    report.fuzz.digest = result.digest;
    report.fuzz.proved = result.proved && result.status() == reports::CheckStatus::passed ? 1 : 0;
    report.fuzz.inconclusive = result.status() == reports::CheckStatus::inconclusive ? 1 : 0;
    if (result.failures.empty()) return std::nullopt;
    return std::move(result.failures.front());
  }

  std::optional<Failure> test_internals(const oracle::Scenario& scenario, Report& report,
                                        workers::Heartbeat& heartbeat) const {
    if (options_.internals_runs == 0) return std::nullopt;
    reports::InternalsResult result = application::run_internals(
        {.subject = name_ + ".twin", .seed = seed_, .runs = options_.internals_runs, .source = scenario.source},
        context_, heartbeat);
    report.fuzz.internals_runs = result.runs;
    report.transitions = std::move(result.transitions);
    if (result.failures.empty()) return std::nullopt;
    return std::move(result.failures.front());
  }

  void keep(const oracle::Scenario& scenario, Failure failure, Test test, Report& report) const {
    const std::filesystem::path path = application::keep_scenario(scenario, name_, failure, context_, report.errors);
    if (test == &FuzzCase::test_internals) {
      failure.command = application::command_for({path, seed_, options_.internals_runs}, context_);
    } else {
      failure.command = failure.check == reports::Check::watchdog && failure.seed
                            ? application::seeded_run_command(failure, path, context_)
                            : context_.command({"check", context_.file_word(path), "--seed", std::to_string(seed_)});
      application::keep_failure(failure, scenario, name_, context_, report.errors);
    }
    report.fuzz.failures.push_back(std::move(failure));
  }

  std::uint64_t seed_;
  std::string name_;
  FuzzOptions options_;
  application::Context context_;
};

}  // namespace

application::Fuzzer fuzzer(const FuzzOptions& options) {
  return [options](std::uint64_t seed, std::uint64_t index, const application::Context& context) {
    const FuzzCase one(seed * cases_for_each_seed + index, options, context);
    return application::Piece{one.name(), std::bind_front(&FuzzCase::run, one), std::bind_front(&FuzzCase::blame, one)};
  };
}

}  // namespace twinrun::fuzz
