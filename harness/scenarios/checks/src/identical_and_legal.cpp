// Each seed runs on both runtimes. The two traces must be the same bytes, and the oracle must accept them.
#include <utility>

#include <twinrun/reports/digest.hpp>
#include <twinrun/search/hunt.hpp>

#include "inquiry.hpp"

namespace twinrun::checks {
namespace {

/// A runtime that tosses a coin repeats itself this often once in 256 times.
constexpr unsigned repeats_before_blame = 8;

class SeedCheck {
  using Check = reports::Check;

  struct Side {
    CurrentRun activity;
    trace::Execution execution{};
    std::string transcript{};
  };

 public:
  SeedCheck(Inquiry& inquiry, std::uint64_t seed)
      : inquiry_(inquiry),
        subject_(inquiry.subject),
        p1_{{Mode::seeded, Runtime::p1, 1, seed}},
        p2_{{Mode::seeded, Runtime::p2, 2 + static_cast<unsigned>(seed % 2), seed}} {}

  /// Whether it is worth going on with another seed.
  bool holds() && {
    const auto run_p2 = [&](std::uint64_t limit) { return subject_.run_seed(p2_.activity, limit); };
    CheckedScenario::Settled settled = subject_.settle(run_p2, inquiry_.may_livelock);
    step_limit_ = settled.step_limit;
    p2_.execution = std::move(settled.execution);
    p2_.transcript = search::transcript(p2_.execution);
    const oracle::Legality legality = settled.legality ? *settled.legality : subject_.judge(p2_.execution);
    // A trace is several times the size of its transcript, so two are held at once only to report one.
    if (!legality.rejection && !is_unlisted(p2_) && !inquiry_.would_keep_steps(p2_.execution.outcome)) {
      p2_.execution.events = trace::Trace();
    }
    p1_.execution = subject_.run_seed(p1_.activity, step_limit_);
    p1_.transcript = search::transcript(p1_.execution);
    inquiry_.result.digest = reports::digest_of(p2_.transcript, inquiry_.result.digest);
    ++inquiry_.progress_of(Check::identical).executions;
    ++inquiry_.progress_of(Check::legal).executions;

    const bool identical = p1_.transcript == p2_.transcript;
    if (!identical) blame_difference();
    const bool legal = is_legal(p2_, legality) && (identical || is_legal(p1_, subject_.judge(p1_.execution)));
    return identical && legal;
  }

 private:
  bool is_unlisted(const Side& side) const {
    return inquiry_.known.complete && !inquiry_.known.allowed.contains(side.execution.outcome);
  }

  void blame_difference() {
    trace::Execution latest;
    for (const Side* side : {&p1_, &p2_}) {
      for (unsigned repeat = 0; repeat < repeats_before_blame; ++repeat) {
        latest = subject_.run_seed(side->activity, step_limit_);
        const std::string again = search::transcript(latest);
        if (again == side->transcript) continue;
        reports::Failure& failure =
            inquiry_.fail(Check::identical, Verdict::nondeterministic, "one seed gives two results on one runtime");
        failure.difference = reports::first_difference("first run", side->transcript, "later run", again);
        failure.execution = std::move(latest);
        return locate(failure, *side);
      }
    }
    const std::string other = subject_.is_stood_in_for(Runtime::p2) ? subject_.name_of(Runtime::p2) : "P2";
    reports::Failure& failure =
        inquiry_.fail(Check::identical, Verdict::mismatch, "P1 and " + other + " differ under one seed");
    failure.difference = reports::first_difference("P1", p1_.transcript, other, p2_.transcript);
    failure.execution = std::move(latest);
    locate(failure, p2_);
  }

  bool is_legal(const Side& side, const oracle::Legality& legality) {
    const trace::Outcome& outcome = side.execution.outcome;
    if (legality.rejection) {
      locate(inquiry_.fail(Check::legal, side.execution, *legality.rejection), side);
      return false;
    }
    if (outcome.verdict == Verdict::livelock && legality.future != oracle::Future::cannot_end) {
      inquiry_.leave_open(Check::legal, subject_.step_limit_reached().what());
      return false;
    }
    if (is_unlisted(side)) {
      reports::Failure& failure =
          inquiry_.fail(Check::legal, Verdict::illegal,
                        "the oracle accepts this trace, but does not list its outcome: " + describe(outcome));
      failure.execution = side.execution;
      locate(failure, side);
      return false;
    }
    inquiry_.note(outcome, side.execution.events, {inquiry_.progress_of(Check::legal).executions, "random"});
    return true;
  }

  void locate(reports::Failure& failure, const Side& side) const {
    failure.seed = side.activity.seed;
    failure.runtime = subject_.name_of(side.activity.runtime);
    failure.workers = side.activity.workers;
    failure.searched.strategy = "random";
    failure.command = inquiry_.check_command(*failure.seed, 1);
  }

  Inquiry& inquiry_;
  const CheckedScenario& subject_;
  Side p1_;
  Side p2_;
  std::uint64_t step_limit_ = 0;
};

}  // namespace

void check_seeds(Inquiry& inquiry) {
  inquiry.progress_of(reports::Check::identical).status = reports::CheckStatus::passed;
  inquiry.progress_of(reports::Check::legal).status = reports::CheckStatus::passed;
  for (std::uint64_t count = 0; count < inquiry.options.seeds; ++count) {
    if (!SeedCheck(inquiry, inquiry.options.first_seed + count).holds()) return;
  }
}

}  // namespace twinrun::checks
