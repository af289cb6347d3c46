#include "whole_program.hpp"

#include <cfenv>
#include <cstdio>
#include <filesystem>
#include <ranges>

#include "../calls/exits.hpp"
#include "../calls/hidden_state.hpp"
#include "../controlled_run.hpp"
#include "program_heap.hpp"

namespace twinrun::plain {
namespace {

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

}  // namespace

WholeProgram::WholeProgram(MainFunction* main, int count, char** words)
    : main_(main),
      words_(words, words + count),
      first_free_descriptor_(highest_descriptor() + 1),
      snapshot_(heap_of_threaded_process()) {}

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

detail::Ending WholeProgram::execute(const detail::RuntimeEntry& runtime, const detail::Settings& settings) {
  own_words_ = words_;
  arguments_.clear();
  for (std::string& word : own_words_) arguments_.push_back(word.data());
  arguments_.push_back(nullptr);
  reset_hidden_state();

  detail::Ending ending =
      ControlledRun::execute(ControlledRun::Extent::whole_program, runtime, settings, [this] { run_main_thread(); });
  std::fflush(nullptr);
  snapshot_.restore();
  close_range(first_free_descriptor_, ~0U, 0);

  trace::Execution& execution = ending.execution;
  std::vector<std::string> lines = output_.take_lines();
  if (!execution.endless) execution.outcome.output = std::move(lines);
  lines = errors_.take_lines();
  constexpr std::size_t most_error_lines = 5;
  for (const std::string& line : std::span(lines).last(std::min(lines.size(), most_error_lines))) {
    if (settings.seeded.traced && execution.outcome.verdict == Verdict::panic) execution.message += "\nstderr: " + line;
  }
  return ending;
}

}  // namespace twinrun::plain
