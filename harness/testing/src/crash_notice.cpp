#include "crash_notice.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <future>
#include <mutex>

#include <twinrun/launch/execute.hpp>
#include <twinrun/platform/process.hpp>
#include <twinrun/platform/sanitizers.hpp>
#include <twinrun/seeded/controller.hpp>

#include "platform/last_acts.hpp"
#include "repeating.hpp"
#include "serving.hpp"
#include "users_stack.hpp"

namespace twinrun::detail {
namespace {

/// One for each thread that searches.
constinit std::array<std::atomic<const CrashNotice*>, 64> live_notices{};

void print_notices() {
  for (auto& slot : live_notices) {
    if (const CrashNotice* notice = slot.exchange(nullptr)) notice->announce();
  }
}

/// A body that calls `exit(0)` has not passed.
void fail_exit_in_a_run(int status) {
  if (!is_first_process() || std::ranges::all_of(live_notices, [](const auto& slot) { return slot == nullptr; }))
    return;
  std::fflush(stdout);
  write_error("\ntwinrun: exit was called with status " + std::to_string(status) + ".");
  answer_with_exit(status);
  print_notices();
  std::_Exit(EXIT_FAILURE);
}

void print_token(const search::TokenHeader& header, const search::Schedule& schedule) {
  std::size_t size = 0;
  search::write_token(header, schedule, [&](std::string_view piece) { size += piece.size(); });
  if (size > longest_token_in_a_command) {
    KeptFile file(".token");
    search::write_token(header, schedule, [&](std::string_view piece) { file.append(piece); });
    if (const std::string_view path = file.finish(); !path.empty()) return write_error(path);
  }
  search::write_token(header, schedule, [](std::string_view piece) { write_error(piece); });
}

}  // namespace

CrashNotice::CrashNotice(FunctionRef<void()> last_words) : last_words_(last_words) {
  static std::once_flag installed;
  std::call_once(installed, [] {
    call_before_crash(print_notices);
    call_at_exit(fail_exit_in_a_run);
  });
  for (auto& slot : live_notices) {
    const CrashNotice* empty = nullptr;
    if (!slot.compare_exchange_strong(empty, this)) continue;
    slot_ = &slot;
    return;
  }
}

CrashNotice::~CrashNotice() {
  if (slot_ != nullptr) slot_->store(nullptr);
}

void print_crash(search::TokenHeader header, const search::Schedule& schedule, const std::string& command,
                 const Assertions& assertions) {
  header.verdict = Verdict::crash;
  write_error("\ncrash: the process is ending in the middle of a run.\n");
  if (const auto& failed = assertions.first_failed()) {
    write_error("Before that, an assertion failed: ");
    write_error(failed->complaint.message);
    write_error("\n");
  }
  if (command_request() != nullptr) return answer_with_crash(header, schedule);
  write_error("Repeat it with:\n  TWINRUN_REPLAY=");
  print_token(header, schedule);
  write_error(" ");
  write_error(command);
  write_error("\n");
}

trace::Execution examine_crash() {
  end_process_after(std::chrono::seconds(10));
  trace::Execution execution;
  // There a lock or a thread of ours would be taken for one of the run's.
  if (launch::instrumentation) return execution;
  if (const TaskRecord* task = current_task(); task != nullptr && task->traced) {
    if (!task->run->over()) task->controller->conclude();
    execution = task->controller->execution();
  }
  // A sanitizer prints the stack itself, and may not let a thread start while it does.
  if (under_asan || under_tsan) return execution;
  std::array<CodeAddress, 64> room{};
  const std::span<const CodeAddress> stack = capture_stack(room);
  // A signal handler's stack is too small to read debug information on.
  UsersStack found = std::async(std::launch::async, users_stack, stack, "It happened in").get();
  execution.place = std::move(found.place);
  execution.remark = std::move(found.text);
  return execution;
}

}  // namespace twinrun::detail
