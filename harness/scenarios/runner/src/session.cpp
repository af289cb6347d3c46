#include "session.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

#include <twinrun/core/run.hpp>
#include <twinrun/runner/runner.hpp>

namespace twinrun::runner {
namespace {

/// Raising the limit would not help, so the message must not suggest it.
class NoRoom final : public ShortOfResources {
 public:
  NoRoom(oracle::Limit limit, const oracle::Limits& limits, std::string_view where, std::string_view cause)
      : ShortOfResources(limit, limits),
        message_(fmt::format("{}: {}, short of the {} {} that {} allows", where, cause, limits.*limit,
                             describe(limit).what, flag())) {}

  [[nodiscard]] const char* what() const noexcept override { return message_.what(); }

 private:
  std::runtime_error message_;  ///< Unlike a string, it is copied without throwing.
};

}  // namespace

Session::Session(const oracle::Scenario& source, const oracle::Limits& bounds, const Options& how)
    : scenario(source), limits(bounds), options(how), constants(source.lets.size()) {
  if (how.pace) pace.emplace(*how.pace);
  tasks_.emplace_back().label = trace::first_task;
}

TaskContext& Session::add_task(TaskContext& spawner, std::string_view label, std::uint32_t line) {
  std::unique_lock held(mutex_);
  if (tasks_.size() > limits.tasks) {
    held.unlock();
    refuse(&oracle::Limits::tasks, line);
  }
  TaskContext& task = tasks_.emplace_back();
  task.spawner = &spawner;
  task.ordinal = ++spawner.children_made;
  task.label = label;
  return task;
}

std::vector<trace::Observation> Session::take_observations(bool was_cut_off) {
  std::size_t count = 0;
  // The stamp at which the first log became full. What the other tasks saw later cannot be explained without it.
  std::uint64_t end = UINT64_MAX;
  for (const TaskContext& task : tasks_) {
    count += task.log.size();
    if (!task.log.empty() && task.log.size() >= limits.steps) end = std::min(end, task.log.back().ended);
  }
  std::vector<trace::Observation> observations;
  observations.reserve(count);
  for (TaskContext& task : tasks_) {
    if (task.log.empty()) continue;
    task.add_observations(observations);
    task.log = std::vector<LoggedOperation>();
  }
  if (was_cut_off) std::erase_if(observations, [end](const trace::Observation& seen) { return seen.ended > end; });
  return observations;
}

void Session::count_work(std::uint64_t statements, std::uint32_t line) {
  const std::uint64_t work = work_.fetch_add(statements, std::memory_order_relaxed) + statements;
  if (work <= limits.work) return;
  // Each time that the step limit is put off for a timer, so is this one.
  const std::uint64_t allowances = 1 + (pace ? pace->steps() / limits.steps : 0);
  if (work / allowances > limits.work) refuse(&oracle::Limits::work, line);
}

void Session::count_output(std::size_t bytes, std::uint32_t line) {
  if (output_.fetch_add(bytes, std::memory_order_relaxed) + bytes > limits.output)
    refuse(&oracle::Limits::output, line);
}

void Session::take_memory(std::size_t bytes, std::uint32_t line) {
  if (memory_.fetch_add(bytes, std::memory_order_relaxed) + bytes > limits.memory)
    refuse(&oracle::Limits::memory, line);
}

void Session::refuse(oracle::Limit limit, std::uint32_t line) {
  if (!detail::this_run().over()) keep(std::make_exception_ptr(oracle::LimitExceeded(limit, limits, place(line))));
  stop();
}

void Session::refuse_early(oracle::Limit limit, std::string_view cause, std::uint32_t line) {
  // This overrules a verdict: a task that got no stack leaves its peers in what looks like a deadlock.
  keep(std::make_exception_ptr(NoRoom(limit, limits, place(line), cause)));
  stop();
}

void Session::throw_refusal() const {
  if (refusal_) std::rethrow_exception(refusal_);
}

void Session::keep(std::exception_ptr refusal) {
  const std::lock_guard held(mutex_);
  if (!refusal_) refusal_ = std::move(refusal);
}

void Session::stop() {
  detail::this_run().stop(Verdict::inconclusive);
  throw detail::Unwind();
}

std::string Session::place(std::uint32_t line) const {
  return line == 0 ? scenario.file : fmt::format("{}:{}", scenario.file, line);
}

}  // namespace twinrun::runner
