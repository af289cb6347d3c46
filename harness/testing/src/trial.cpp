#include "trial.hpp"

#include <algorithm>
#include <memory>
#include <stdexcept>
#include <utility>

#include <twinrun/launch/environment.hpp>
#include <twinrun/launch/execute.hpp>
#include <twinrun/launch/runtimes.hpp>
#include <twinrun/platform/process.hpp>
#include <twinrun/reports/shell.hpp>
#include <twinrun/reports/terminal.hpp>

#include "crash_notice.hpp"
#include "verdict_watch.hpp"

namespace twinrun::detail {
namespace {

constexpr std::size_t first_runs_compared = 16;
constexpr unsigned repeats_of_a_failure = 8;

std::vector<std::string> command_of(const TestBody& body) {
  std::vector<std::string> words;
  for (const std::string& word : command_line()) {
    if (body.filter.empty() || !word.starts_with("--gtest_")) words.push_back(word);
  }
  if (!body.filter.empty()) words.emplace_back(body.filter);
  return words;
}

/// An assertion that fails does not stop its run, but what follows is of no interest.
void keep_first_steps(trace::Trace& events, std::size_t steps) {
  const auto is_surplus = [&](const trace::Event& event) { return event.op != trace::Op::wake && steps-- == 0; };
  events.erase(std::ranges::find_if(events, is_surplus), events.end());
}

}  // namespace

Trial::Trial(const TestBody& body, const search::TokenHeader& conditions)
    : body_(body),
      conditions_(conditions),
      command_(command_of(body)),
      command_line_(reports::shell_command(command_)) {
  const Config config = launch::complete(
      {.workers = 1, .stack_size = conditions.stack_size, .domains = static_cast<unsigned>(conditions.domains)});
  runtime_ = *config.runtime;
  // A framework's test has no other way to be given a seed from outside.
  seed_offset_ = body.filter.empty() ? 0 : config.seed.value_or(0);
  settings_.stack_size = config.stack_size;
  settings_.domains = config.domains;
  if (body.complain != nullptr) *body.complain = [this](Complaint complaint) { hear(std::move(complaint)); };
}

Trial::~Trial() {
  if (body_.complain != nullptr) *body_.complain = nullptr;
}

void Trial::hear(Complaint complaint) {
  const std::scoped_lock lock(complaint_mutex_);
  // After the verdict everything is cancelled, which assertions rightly do not expect.
  if (complaint_ || recorder_ == nullptr || recorder_->ended()) return;
  complaint_ = std::move(complaint);
  steps_before_complaint_ = recorder_->schedule().moves.size();
  if (std::exchange(stop_is_due_, false)) stop_in_debugger();
}

/// A verdict that comes before the body has ended is a deadlock or a livelock.
trace::Execution Trial::execute_and_stop(Runtime runtime) {
  bool body_ended = false;
  VerdictWatch watch(*recorder_, [&] {
    if (!body_ended && std::exchange(stop_is_due_, false)) stop_in_debugger();
  });
  Settings settings = settings_;
  settings.seeded.strategy = &watch;
  const auto body = [&] {
    // Not a catch and a rethrow, at which a debugger's `catch throw` would stop again.
    const std::unique_ptr<bool, decltype([](bool* ended) { *ended = true; })> at_exit(&body_ended);
    body_.run();
  };
  return launch::execute(runtime, settings, body).execution;
}

trace::Execution Trial::execute(Runtime runtime, const Seeded& seeded) {
  // A crash notice needs the steps so far. Most runs have a recorder already.
  recorder_ = dynamic_cast<search::Recorder*>(seeded.strategy);
  std::optional<search::Recorder> own_recorder;
  if (recorder_ == nullptr) recorder_ = &own_recorder.emplace(*seeded.strategy);
  settings_.seeded = seeded;
  settings_.seeded.strategy = recorder_;
  settings_.seeded.task_limit = task_limit_;
  settings_.seeded.tasks_before_jumps = tasks_before_jumps_;
  settings_.workers = std::max(settings_.domains, seeded.migration_seed ? 2U : 1U);
  complaint_.reset();
  const CrashNotice notice(conditions_, recorder_->schedule(), command_line_);
  trace::Execution execution =
      stop_is_due_ ? execute_and_stop(runtime) : launch::execute(runtime, settings_, body_.run).execution;
  recorder_ = nullptr;
  if (execution.outcome.verdict == Verdict::inconclusive && !execution.message.empty()) {
    throw TooManyTasks(execution.message);
  }
  if (!complaint_) return execution;

  keep_first_steps(execution.events, steps_before_complaint_);
  std::erase_if(execution.notes, [&](const trace::Note& note) { return note.position > execution.events.size(); });
  return {.outcome = {Verdict::panic, std::move(execution.outcome.output)},
          .events = std::move(execution.events),
          .message = complaint_->message,
          .place = {complaint_->file, complaint_->line},
          .notes = std::move(execution.notes),
          .labels = std::move(execution.labels),
          .steps = execution.steps};
}

search::Program Trial::program(Compare compare) {
  const search::Program plain{.execute = [this](Runtime runtime, const Seeded& how) { return execute(runtime, how); },
                              .timers = conditions_.timers,
                              .step_limit = conditions_.step_limit,
                              .runtime = runtime_};
  return compare == Compare::never ? plain : search::on_both_runtimes(plain, divergence_, compare == Compare::always);
}

Finding Trial::hunt(const Search& search, Compare compare) {
  task_limit_ = search.task_limit;
  tasks_before_jumps_ = std::max(tasks_before_jumps_, task_limit_ - task_limit_ / 10);
  search::HuntOptions options{
      .strategy = search.strategy, .runs = search.runs, .seed = search.seed + seed_offset_, .repeats = true};
  search::Hunt hunt = search::hunt(program(compare == Compare::always ? compare : Compare::never), options);
  const std::size_t runs = hunt.runs;
  const bool exhausted = hunt.exhausted;
  if (!hunt.found && compare == Compare::first_runs) {
    options.runs = std::min(search.runs, first_runs_compared);
    hunt = search::hunt(program(compare), options);
    hunt.runs += runs;
  }
  if (!hunt.found) {
    const std::string count = std::to_string(runs) + (runs == 1 ? " run" : " runs");
    return {.runs = runs,
            .report = "pass: nothing failed in " + count + (exhausted ? ", which cover every schedule.\n" : ".\n"),
            .exhausted = exhausted};
  }

  if (hunt.divergence) divergence_ = std::move(hunt.divergence);
  reports::Failure failure = confirm(*hunt.found, compare);
  failure.searched.runs = hunt.runs;
  failure.searched.strategy = search.strategy;
  failure.seed = options.seed;
  return finding_of(std::move(failure), hunt.found->schedule);
}

/// Shrinks `witness`, and makes sure that it fails alike each time.
reports::Failure Trial::confirm(search::Witness& witness, Compare compare) {
  const Verdict verdict = witness.execution.outcome.verdict;
  if (verdict == Verdict::nondeterministic) return failure_of(witness.execution);
  const search::Program same = program(verdict == Verdict::mismatch ? compare : Compare::never);
  const std::size_t steps = witness.schedule.moves.size();
  const bool endless = witness.execution.endless;
  std::optional<search::Divergence> divergence;
  if (std::optional<search::Witness> shrunk = search::shrink(same, witness)) {
    witness = std::move(*shrunk);
    const unsigned repeats = endless || verdict == Verdict::mismatch ? 0 : repeats_of_a_failure;
    divergence = search::find_divergence(same, witness.schedule, witness.execution, repeats);
  } else {
    divergence = {witness.execution, search::follow(same, witness.schedule).execution};
    divergence->first.events.clear();
    divergence->second.events.clear();
  }
  if (divergence) {
    divergence_ = std::move(divergence);
    witness.execution.outcome.verdict = Verdict::nondeterministic;
  }
  reports::Failure failure = failure_of(witness.execution);
  if (!endless) failure.searched.steps_before_shrinking = steps;
  return failure;
}

reports::Failure Trial::failure_of(trace::Execution execution) const {
  const Verdict verdict = execution.outcome.verdict;
  reports::Failure failure{.verdict = verdict,
                           .scenario = std::string(body_.filter.empty() ? "" : body_.name),
                           .execution = std::move(execution),
                           .runtime = std::string(runtime_ == Runtime::p2 ? "" : launch::name_of(runtime_))};
  if (failure.verdict == Verdict::livelock) {
    failure.message =
        "still running after " + std::to_string(conditions_.step_limit) + " steps, though scheduled fairly";
  }
  if (failure.verdict != Verdict::mismatch && failure.verdict != Verdict::nondeterministic) return failure;

  const bool mismatch = failure.verdict == Verdict::mismatch;
  const char* first = mismatch ? "P1" : "one run";
  const char* second = mismatch ? "P2" : "another";
  failure.runtime.clear();
  failure.execution.waiting.clear();
  failure.message = mismatch ? "P1 and P2 differ\nThe body may depend on its thread, as through thread_local or errno."
                             : "one schedule gave two results\nThe body may keep state between runs, or depend on real "
                               "time, addresses or its own random numbers.";
  for (const auto& [name, run] : {std::pair(first, &divergence_->first), std::pair(second, &divergence_->second)}) {
    if (!run->message.empty()) failure.message += std::string("\n") + name + ": " + run->message;
  }
  failure.difference = reports::first_difference(first, search::transcript(divergence_->first), second,
                                                 search::transcript(divergence_->second));
  return failure;
}

Finding Trial::finding_of(reports::Failure failure, const search::Schedule& schedule) const {
  search::TokenHeader header = conditions_;
  header.verdict = failure.verdict;
  failure.replay_token = search::to_token(header, schedule);
  failure.command = command_;
  failure.command.insert(failure.command.begin(), "TWINRUN_REPLAY=" + failure.replay_token);
  if (!failure.runtime.empty()) failure.command.insert(failure.command.begin(), "TWINRUN_RUNTIME=" + failure.runtime);
  return {failure.verdict, failure.searched.runs, reports::to_text(failure), failure.replay_token};
}

Finding Trial::replay(const search::Token& token) {
  task_limit_ = token.schedule.moves.size() + Search().task_limit;
  const Verdict recorded = token.header.verdict;
  const Compare compare = recorded != Verdict::mismatch ? Compare::never
                          : body_.filter.empty()        ? Compare::always
                                                        : Compare::first_runs;
  const search::Program same = program(compare);
  stop_is_due_ = true;
  // One execution, where that will do, so that a breakpoint is hit once.
  search::Follower follower(token.schedule);
  search::Followed followed = recorded == Verdict::livelock
                                  ? search::follow(same, token.schedule)
                                  : search::Followed{same.run(follower, true), follower.misfit()};
  if (followed.execution.endless && recorded != Verdict::livelock) followed = search::follow(same, token.schedule);
  if (recorded == Verdict::nondeterministic) {
    followed = search::follow(same, token.schedule);
    divergence_ = search::find_divergence(same, token.schedule, followed.execution, repeats_of_a_failure);
    if (divergence_) followed.execution.outcome.verdict = Verdict::nondeterministic;
  }

  const Verdict verdict = followed.execution.outcome.verdict;
  if (followed.misfit && verdict != recorded) {
    return {.verdict = Verdict::inconclusive,
            .runs = 1,
            .report = "inconclusive: the replay no longer fits at step " + std::to_string(followed.misfit->step) +
                      " of " + std::to_string(token.schedule.moves.size()) + ": " + followed.misfit->reason +
                      ".\nIt was made for another body, or this one has changed since.\n"};
  }
  if (verdict == Verdict::pass) {
    return {.runs = 1,
            .report = "pass: the replay, which gave `" + std::string(to_string(recorded)) + "`, now passes.\n"};
  }
  Finding finding = finding_of(failure_of(std::move(followed.execution)), token.schedule);
  finding.runs = 1;
  return finding;
}

}  // namespace twinrun::detail
