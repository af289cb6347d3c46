// A free run must end in an outcome that the oracle lists, or that it can explain from what each task saw.
#include <algorithm>
#include <array>
#include <utility>

#include <twinrun/backend/random.hpp>

#include "inquiry.hpp"

namespace twinrun::checks {
namespace {

/// A run that may be a livelock sleeps for real, so it is cut off early.
constexpr std::uint64_t first_free_step_limit = 64;
/// An explanation tests every operation and the list only the outcome, so one run in this many gets both.
constexpr std::uint64_t runs_for_each_explained = 3;
/// Nobody would wait for every outcome of a longer list to turn up.
constexpr std::size_t most_outcomes_awaited = 4;
constexpr std::size_t most_observations_shown = 40;

std::vector<std::string> last_observations(std::vector<trace::Observation> log) {
  std::ranges::sort(log, {}, &trace::Observation::ended);
  std::vector<std::string> lines;
  for (std::size_t at = log.size() - std::min(log.size(), most_observations_shown); at < log.size(); ++at) {
    lines.push_back(to_string(log[at].event));
  }
  return lines;
}

class FreeRuns {
  using Result = oracle::Explanation::Result;
  static constexpr reports::Check check = reports::Check::allowed;

 public:
  FreeRuns(Inquiry& inquiry, Runtime runtime)
      : inquiry_(inquiry), subject_(inquiry.subject), known_(inquiry.known), runtime_(runtime) {}

  std::set<trace::Outcome> outcomes() && {
    const CheckOptions& options = inquiry_.options;
    const auto wants_more = [&] {
      const std::size_t listed = known_.allowed.size();
      const bool awaits = known_.complete && listed <= most_outcomes_awaited && seen_.size() < listed;
      return runs_ < options.free_runs || (awaits && runs_ - options.free_runs < options.extra_free_runs);
    };
    while (inquiry_.progress_of(check).status == reports::CheckStatus::passed && wants_more()) run();
    return std::move(seen_);
  }

 private:
  [[nodiscard]] std::uint64_t lowest_step_limit() const {
    return std::min(inquiry_.may_livelock ? first_free_step_limit : UINT64_MAX, subject_.limits().steps);
  }

  void run() {
    static constexpr std::array p2_workers = {2U, 1U, 2U, 4U};
    const std::uint64_t number = inquiry_.options.first_seed + runs_;
    const runner::Observed how{.runtime = runtime_,
                               .workers = runtime_ == Runtime::p2 ? p2_workers[number % p2_workers.size()] : 1,
                               .jitter_seed = detail::combine(number, std::to_underlying(runtime_)),
                               .step_limit = step_limit_};
    runner::Observations observed = subject_.run(how);
    ++inquiry_.progress_of(check).executions;
    if (observed.execution.outcome.verdict == Verdict::livelock) {
      judge_cut_off(how, std::move(observed));
    } else {
      judge_ended(how, std::move(observed));
    }
  }

  void judge_ended(const runner::Observed& how, runner::Observations observed) {
    const trace::Outcome& outcome = observed.execution.outcome;
    const bool listed = known_.allowed.contains(outcome);
    if (!listed && known_.complete) {
      fail(how, std::move(observed), "a free run ends in " + describe(outcome) + ", which no schedule does", 0);
      return;
    }
    const bool sampled = runs_++ % runs_for_each_explained == 0;
    if (listed && !sampled) {
      seen_.insert(outcome);
      return;
    }
    const oracle::Explanation explanation = subject_.explain(observed, !listed, inquiry_.would_keep_steps(outcome));
    if (explanation.result == Result::impossible) return fail_unexplained(how, std::move(observed), explanation);
    if (explanation.result == Result::explained) {
      inquiry_.note(outcome, explanation.schedule, searched());
    } else if (!listed) {
      return inquiry_.leave_open(check, "a free run was not explained: " + explanation.message);
    }
    seen_.insert(outcome);
  }

  void judge_cut_off(const runner::Observed& how, runner::Observations observed) {
    if (inquiry_.may_livelock) {
      const oracle::Explanation explanation = subject_.explain(observed, false);
      if (explanation.result == Result::impossible) return fail_unexplained(how, std::move(observed), explanation);
      if (explanation.result == Result::explained && subject_.cannot_end_after(explanation.schedule)) {
        ++runs_;
        seen_.insert(livelock);
        inquiry_.note(livelock, explanation.schedule, searched());
        step_limit_ = lowest_step_limit();
        return;
      }
    }
    if (step_limit_ == subject_.limits().steps) return inquiry_.leave_open(check, subject_.step_limit_reached().what());
    step_limit_ = std::min(step_limit_ * step_limit_growth, subject_.limits().steps);
  }

  [[nodiscard]] reports::Searched searched() const { return {inquiry_.progress_of(check).executions, "free runs"}; }

  void fail_unexplained(const runner::Observed& how, runner::Observations observed, const oracle::Explanation& why) {
    fail(how, std::move(observed), "no schedule explains a free run: " + why.message, why.line);
  }

  void fail(const runner::Observed& how, runner::Observations&& observed, std::string message, std::uint32_t line) {
    reports::Failure& failure = inquiry_.fail(check, Verdict::illegal, std::move(message));
    failure.place = {subject_.scenario().file, line};
    failure.execution = std::move(observed.execution);
    failure.history = last_observations(std::move(observed.log));
    failure.searched = searched();
    failure.runtime = subject_.name_of(how.runtime);
    failure.workers = how.runtime == Runtime::p2 ? how.workers : 0;
  }

  Inquiry& inquiry_;
  const CheckedScenario& subject_;
  const oracle::Outcomes& known_;
  Runtime runtime_;
  std::uint64_t runs_ = 0;  ///< Those that gave an outcome.
  std::uint64_t step_limit_ = lowest_step_limit();
  std::set<trace::Outcome> seen_;
};

}  // namespace

void check_allowed(Inquiry& inquiry) {
  inquiry.progress_of(reports::Check::allowed).status = reports::CheckStatus::passed;
  std::set<trace::Outcome> seen;
  // P1's free runs say nothing about a stand-in.
  if (!inquiry.subject.is_stood_in_for(Runtime::p2)) seen = FreeRuns(inquiry, Runtime::p1).outcomes();
  seen.merge(FreeRuns(inquiry, Runtime::p2).outcomes());
  inquiry.result.outcomes_seen = seen.size();
}

}  // namespace twinrun::checks
