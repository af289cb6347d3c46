#include "whole_program.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <ranges>
#include <span>

#include <twinrun/launch/random_strategy.hpp>

#include "../calls/exits.hpp"
#include "../calls/hidden_state.hpp"
#include "../controlled_run.hpp"
#include "program_heap.hpp"

namespace twinrun::plain {
namespace {

constexpr std::size_t most_last_lines = 5;

int highest_descriptor() {
  int highest = 0;
  for (const auto& open : std::filesystem::directory_iterator("/proc/self/fd")) {
    highest = std::max(highest, std::stoi(open.path().filename()));
  }
  return highest;
}

Heap& heap_of_threaded_process() {
  // The C library's flag for that may lie among the program's variables, and must be set in the snapshot.
  ThreadSlot::numbered(0);
  return program_heap();
}

/// GoogleTest's first complaint, or else the last lines. An exit status alone would not say what went wrong.
std::span<const std::string> telling_lines(std::span<const std::string> output) {
  constexpr std::size_t most_lines = 10;
  const auto first = std::ranges::find_if(output, [](const std::string& line) { return line.ends_with(": Failure"); });
  if (first == output.end()) return output.last(std::min(output.size(), most_last_lines));
  const auto end = std::find_if(first, output.end(), [](const std::string& line) { return line.starts_with("[  "); });
  return {first, std::min<std::size_t>(end - first, most_lines)};
}

}  // namespace

WholeProgram::WholeProgram(MainFunction* main, int count, char** words, bool captures)
    : main_(main), words_(words, words + count), snapshot_(heap_of_threaded_process()) {
  capture(captures);
}

void WholeProgram::capture(bool captures) {
  output_.reset();
  errors_.reset();
  if (captures) {
    output_.emplace(STDOUT_FILENO);
    errors_.emplace(STDERR_FILENO);
  }
  first_free_descriptor_ = highest_descriptor() + 1;
}

void WholeProgram::run_main_thread() {
  Thread& self = *running;
  const int count = static_cast<int>(words_.size());
  {
    const RunningAs twinrun(nullptr);
    // The runtime installs its own handler when it first runs a task, and this one must come before it.
    if (!std::exchange(catches_crashes_, true)) catch_crashes();
    catch_termination();
  }
  int status = 0;
  try {
    run_initialisers(count, arguments_.data());
    status = main_(count, arguments_.data(), environ);
  } catch (const ThreadExit&) {
    outlast_threads(self);
  }
  exit_program(self, status, Caller{});
}

detail::Ending WholeProgram::execute_once(const detail::RuntimeEntry& runtime, const detail::Settings& settings) {
  own_words_ = words_;
  arguments_.clear();
  for (std::string& word : own_words_) arguments_.push_back(word.data());
  arguments_.push_back(nullptr);
  reset_hidden_state();
  // What the program sets goes into a copy.
  char** const environment = environ;
  char** last = environment;
  while (*last) ++last;
  variables_.assign(environment, last + 1);
  environ = variables_.data();

  detail::Ending ending =
      ControlledRun::execute(ControlledRun::Extent::whole_program, runtime, settings, [this] { run_main_thread(); });
  std::fflush(nullptr);
  snapshot_.restore();
  environ = environment;
  close_range(first_free_descriptor_, ~0U, 0);

  if (output_) add_output(ending.execution, settings.seeded.traced);
  return ending;
}

void WholeProgram::add_output(trace::Execution& execution, bool traced) const {
  std::vector<std::string> lines = output_->take_lines();
  if (!execution.endless) execution.outcome.output = std::move(lines);
  lines = errors_->take_lines();
  if (!traced || execution.outcome.verdict != Verdict::panic) return;
  if (execution.message.starts_with(bad_exit)) {
    for (const std::string& line : telling_lines(execution.outcome.output)) execution.message += "\nstdout: " + line;
  }
  for (const std::string& line : std::span(lines).last(std::min(lines.size(), most_last_lines))) {
    execution.message += "\nstderr: " + line;
  }
}

// A replay must take the same steps as the search did. So the set of racing accesses is not what the search happens to
// see, but what some runs with fixed seeds see, in whichever process makes them.
void WholeProgram::find_racing_accesses(const detail::RuntimeEntry& runtime, detail::Settings settings) {
  constexpr std::uint64_t quiet_runs_needed = 200;
  constexpr std::uint64_t most_steps = 2'000'000;
  constexpr std::uint64_t most_steps_each = 100'000;
  const bool was_capturing = output_.has_value();
  capture(true);
  ProcessState& process = ProcessState::get();
  for (std::uint64_t seed = 0, quiet_runs = 0, steps = 0; quiet_runs < quiet_runs_needed && steps < most_steps;
       ++seed) {
    launch::RandomStrategy strategy(seed);
    settings.seeded = {.strategy = &strategy, .timers = settings.seeded.timers, .step_limit = most_steps_each};
    steps += execute_once(runtime, settings).execution.steps + 1;
    const std::size_t known = process.racing.size();
    process.racing.insert(process.newly_racing.begin(), process.newly_racing.end());
    quiet_runs = process.racing.size() == known ? quiet_runs + 1 : 0;
  }
  capture(was_capturing);
}

detail::Ending WholeProgram::execute(const detail::RuntimeEntry& runtime, const detail::Settings& settings) {
  if (!settings.memory_checks.reports_races && !std::exchange(knows_racing_accesses_, true)) {
    find_racing_accesses(runtime, settings);
  }
  return execute_once(runtime, settings);
}

}  // namespace twinrun::plain
