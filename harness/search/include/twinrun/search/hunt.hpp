// Finding a schedule under which a program fails, and making it simple.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <twinrun/search/program.hpp>
#include <twinrun/search/schedule.hpp>

namespace twinrun::search {

/// A failing run.
struct Witness {
  Schedule schedule;  ///< For a livelock, only the steps that lead into it.
  trace::Execution execution;
};

/// Two runs of one schedule that differ.
struct Divergence {
  trace::Execution first;
  trace::Execution second;
};

struct HuntOptions {
  std::string strategy = "auto";
  std::uint64_t runs = 1000;
  std::uint64_t seed = 0;
  /// Spend a few of the runs on repeating the run before, to notice a program that does not repeat itself.
  bool repeats = false;
  /// Which failures end the hunt. Unset: all.
  std::function<bool(const trace::Execution&)> wanted{};
  /// Asked after each run that did not end the hunt, so there is always one run.
  std::function<bool()> should_stop{};
  /// Schedules that once failed, perhaps in an earlier form of the program. The hunt follows each as far as it fits,
  /// spends some runs near them, and then searches as usual. All of these count towards `runs`. A schedule survives
  /// far more edits if it has its `events`.
  std::vector<Schedule> near{};
};

struct Hunt {
  std::uint64_t runs = 0;                ///< Up to and including the one that failed.
  bool exhausted = false;                ///< Every schedule was tried.
  bool stopped = false;                  ///< `should_stop` ended it, with runs left.
  std::optional<Witness> found;          ///< It need not be traced.
  std::optional<Divergence> divergence;  ///< Of the run in `found`, whose verdict is then `nondeterministic`.
};

/// Throws std::invalid_argument for an unknown strategy. What `program` throws passes through, here and below.
Hunt hunt(const Program& program, const HuntOptions& options);

struct Followed {
  trace::Execution execution;
  std::optional<Misfit> misfit;
};

/// Runs a schedule, traced. The trace of an endless run stops once it shows the loop, though the run went on.
Followed follow(const Program& program, const Schedule& schedule);

/// A traced run with the same failure and as few network faults, timers, switches and then steps as a bounded search
/// finds, and with its orderings. Nothing if the schedule does not fail in that way again. It spends about `budget`
/// steps.
std::optional<Witness> shrink(const Program& program, const Witness& witness, std::uint64_t budget = 3'000'000);

/// The same verdict for the same reason. The values in a message may differ. Places count only `by_place`.
bool same_failure(const trace::Execution& original, const trace::Execution& other, bool by_place = true);

/// All that two runs of one schedule must agree on: the trace, the output and the verdict, a line for each.
std::string transcript(const trace::Execution& execution);

/// Runs a schedule again, up to `times` times, until a run differs from `traced`, which `follow` gave for it.
std::optional<Divergence> find_divergence(const Program& program, const Schedule& schedule,
                                          const trace::Execution& traced, unsigned times);

/// Runs each schedule on P2, where coroutines `migrate` among threads, and again on P1. If they differ the verdict is
/// `mismatch`, or `nondeterministic` if one of them differs from itself too. `divergence` then has the two runs.
Program on_both_runtimes(Program program, std::optional<Divergence>& divergence, bool migrate = true);

}  // namespace twinrun::search
