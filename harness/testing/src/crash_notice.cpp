#include "crash_notice.hpp"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <mutex>

// Defined only in a program that is built with a sanitizer, whose reports end it without a signal.
extern "C" [[gnu::weak]] void __sanitizer_set_death_callback(void (*callback)());

namespace twinrun::detail {
namespace {

constexpr std::array fatal_signals = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP};

/// One for each thread that searches.
constinit std::array<std::atomic<const CrashNotice*>, 64> live_notices{};
std::array<struct sigaction, NSIG> actions_before_notices;

void print_notices() {
  for (auto& slot : live_notices) {
    if (const CrashNotice* notice = slot.exchange(nullptr)) notice->print();
  }
}

/// The signal then goes where it went before: a fault comes again by itself, and any other is raised again.
void print_notices_and_pass_on(int signal, siginfo_t* info, void* /*context*/) {
  print_notices();
  sigaction(signal, &actions_before_notices[signal], nullptr);
  if (info->si_code <= 0 || signal == SIGTRAP) raise(signal);
}

/// For good: the runtime's own handler for stack overflow may have been put on top since.
void install_crash_handlers() {
  struct sigaction action{};
  action.sa_sigaction = print_notices_and_pass_on;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (const int signal : fatal_signals) sigaction(signal, &action, &actions_before_notices[signal]);
  if (__sanitizer_set_death_callback != nullptr) __sanitizer_set_death_callback(print_notices);
}

void write_to_standard_error(std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = TEMP_FAILURE_RETRY(write(STDERR_FILENO, text.data(), text.size()));
    if (written <= 0) return;
    text.remove_prefix(written);
  }
}

}  // namespace

CrashNotice::CrashNotice(const search::TokenHeader& header, const search::Schedule& schedule,
                         const std::string& command)
    : header_(header), schedule_(schedule), command_(command) {
  static std::once_flag installed;
  std::call_once(installed, install_crash_handlers);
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

void CrashNotice::print() const {
  search::TokenHeader header = header_;
  header.verdict = Verdict::crash;
  write_to_standard_error("\ncrash: the process is ending in the middle of a run.\nRepeat it with:\n  TWINRUN_REPLAY=");
  search::write_token(header, schedule_, [](std::string_view piece) { write_to_standard_error(piece); });
  write_to_standard_error(" ");
  write_to_standard_error(command_);
  write_to_standard_error("\n");
}

}  // namespace twinrun::detail
