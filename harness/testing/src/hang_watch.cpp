#include "hang_watch.hpp"

#include <array>
#include <charconv>
#include <cstdlib>
#include <sstream>
#include <stdexcept>
#include <string_view>
#include <thread>
#include <utility>

#include <twinrun/core/run.hpp>
#include <twinrun/core/task_record.hpp>
#include <twinrun/launch/execute.hpp>
#include <twinrun/platform/call_stack.hpp>
#include <twinrun/platform/process.hpp>
#include <twinrun/seeded/controller.hpp>

#include "platform/last_acts.hpp"
#include "serving.hpp"
#include "users_stack.hpp"

namespace twinrun::detail {
namespace {

using namespace std::chrono_literals;

/// There is one, since the first alarm ends the process.
struct Alarm {
  std::atomic<const Settings*> settings = nullptr;
  std::array<CodeAddress, 64> room{};
  std::span<CodeAddress> stack;
  std::atomic<const TaskRecord*> stuck = nullptr;  ///< Written after `stack`.
};
constinit Alarm the_alarm;

[[noreturn]] void hold_still() {
  while (true) std::this_thread::sleep_for(1h);
}

/// The run of an instrumented program has a copy of the settings.
bool is_watched(const Settings& settings) {
  const Settings* watched = the_alarm.settings;
  return &settings == watched || (settings.seeded.strategy && settings.seeded.strategy == watched->seeded.strategy);
}

/// On P1 every thread has a task, but only the one with the turn is not blocked in an operation.
bool claim_if_stuck() {
  const TaskRecord* task = current_task() ? current_task() : task_in_blocking_work;
  if (task == nullptr || !is_watched(task->run->settings()) || task->own.blocked != nullptr) return false;
  the_alarm.stack = capture_stack(the_alarm.room);
  the_alarm.stuck = task;
  return true;
}

/// The run's own verdict is the finding, even if the cleaning up after it never ends.
std::string earlier_verdict(const Run& run) {
  if (!run.over()) return "";
  const trace::Execution& execution = run.controller()->execution();
  const std::string finding = execution.outcome.verdict == Verdict::deadlock
                                  ? describe_deadlock(execution)
                                  : std::string(to_string(execution.outcome.verdict));
  return "the run ended in " + finding + "\nWhile that was cleaned up, ";
}

/// The function of the C library that the user's code has called, if the task stands in one.
std::string library_call_in(const std::vector<StackFrame>& frames) {
  std::string name;
  bool is_past_handler = false;  // The library's first frame is the one to which the signal's handler returns.
  for (const StackFrame& frame : frames) {
    if (frame.is_users) break;
    if (frame.module.contains("/libc.so") && std::exchange(is_past_handler, true)) name = frame.function;
  }
  for (const std::string_view prefix : {"__GI_", "__libc_", "__"}) {
    if (name.starts_with(prefix)) name.erase(0, prefix.size());
  }
  return name;
}

Hang describe_hang(std::chrono::duration<double> patience) {
  const char* setting = command_request() != nullptr ? "--hang-after" : "TWINRUN_HANG_AFTER";
  std::ostringstream text;
  const TaskRecord* task = the_alarm.stuck;
  if (task == nullptr) {
    text << "no task has taken a step for " << patience.count() << " s\n"
         << "They may all wait for something outside the run. " << setting << " sets how many seconds to wait.";
    return {text.str(), {}};
  }
  text << earlier_verdict(*task->run) << (task->is_first ? std::string(trace::first_task) : label_of(*task))
       << " has been stuck outside twinrun for " << patience.count() << " s\n"
       << (launch::instrumentation
               ? "It blocks in a call that twinrun does not control, or loops with no atomic or lock,"
               : "It blocks or spins, as on a std::mutex or a std::atomic,")
       << " and no other task can run meanwhile.\n"
       << "If it is merely slow, " << setting << " sets how many seconds to wait.";
  if (const std::string call = library_call_in(frames_of(the_alarm.stack)); launch::instrumentation && !call.empty()) {
    text << "\nIt is in a call of `" << call << "`.";
  }
  const UsersStack stack = users_stack(the_alarm.stack, "stuck in");
  text << "\n" << stack.text;
  if (stack.place.line != 0) return {text.str(), stack.place};
  return {text.str(), {task->origin.spawned.file, task->origin.spawned.line}};
}

}  // namespace

std::chrono::duration<double> hang_patience() {
  const char* variable = std::getenv("TWINRUN_HANG_AFTER");
  const std::string_view text = variable != nullptr ? variable : "";
  if (text.empty()) return 30s;
  double seconds = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), seconds);
  if (error == std::errc() && end == text.data() + text.size() && seconds >= 0.001 && seconds <= 1e9) {
    return std::chrono::duration<double>(seconds);
  }
  throw std::invalid_argument("twinrun: TWINRUN_HANG_AFTER is '" + std::string(text) +
                              "', but must be a number of seconds from 0.001 to 1000000000");
}

HangWatch::HangWatch(const Settings& settings, std::function<void(Hang)> give_up)
    : settings_(settings),
      give_up_(std::move(give_up)),
      ticker_(std::chrono::duration_cast<std::chrono::nanoseconds>(patience_ / ticks_of_patience), *this) {}

void HangWatch::keep_quiet() {
  const auto now = std::chrono::steady_clock::now();
  if (now - postponed_ < patience_ / (4 * ticks_of_patience)) return;
  postponed_ = now;
  ticker_.postpone();
  show_progress();
}

// It counts ticks and not time, so that a process that was stopped is not taken for a stuck one.
void HangWatch::tick() noexcept {
  const std::uint64_t progress = progress_.load(std::memory_order_relaxed);
  const bool has_moved = std::exchange(progress_at_tick_, progress) != progress;
  if (has_moved) show_progress();
  idle_ticks_ = has_moved || !is_running_ || is_being_debugged() ? 0 : idle_ticks_ + 1;
  if (idle_ticks_ == ticks_of_patience) raise_alarm();
}

void HangWatch::raise_alarm() noexcept {
  if (const Settings* none = nullptr; !the_alarm.settings.compare_exchange_strong(none, &settings_)) hold_still();
  if (!claim_if_stuck()) {
    interrupt_other_threads([] {
      if (claim_if_stuck()) hold_still();
    });
    for (int waits = 0; waits < 300 && the_alarm.stuck == nullptr; ++waits) std::this_thread::sleep_for(10ms);
  }
  // What follows allocates, which never returns if the task was interrupted while it held the allocator's lock.
  show_progress();
  write_error("\ntwinrun: this run hangs.\n");
  end_process_after(30s);
  // A thread, because a signal handler has little stack.
  std::thread([this] { give_up_(describe_hang(patience_)); }).detach();
  hold_still();
}

}  // namespace twinrun::detail
