#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <fstream>
#include <mutex>

#include <twinrun/platform/process.hpp>

// Defined only in a program that is built with a sanitizer, whose reports end it without a signal.
extern "C" [[gnu::weak]] void __sanitizer_set_death_callback(void (*callback)());

namespace twinrun::detail {
namespace {

void (*before_crash)() = nullptr;
std::array<struct sigaction, NSIG> actions_before_crash_handler;

/// The signal then goes where it went before: a fault comes again by itself, and any other is raised again.
void on_crash(int signal, siginfo_t* info, void* /*context*/) {
  before_crash();
  sigaction(signal, &actions_before_crash_handler[signal], nullptr);
  if (info->si_code <= 0 || signal == SIGTRAP) raise(signal);
}

}  // namespace

std::vector<std::string> command_line() {
  std::vector<std::string> words;
  std::ifstream arguments("/proc/self/cmdline");
  for (std::string word; std::getline(arguments, word, '\0');) words.push_back(word);
  return words;
}

void write_error(std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = TEMP_FAILURE_RETRY(write(STDERR_FILENO, text.data(), text.size()));
    if (written <= 0) return;
    text.remove_prefix(written);
  }
}

// The handlers are never removed, since the one for stack overflow may have been put on top of them.
void call_before_crash(void (*last_words)()) {
  before_crash = last_words;
  struct sigaction action{};
  action.sa_sigaction = on_crash;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP}) {
    sigaction(signal, &action, &actions_before_crash_handler[signal]);
  }
  if (__sanitizer_set_death_callback != nullptr) __sanitizer_set_death_callback(last_words);
}

// The kernel shows a tracer even those signals that the process ignores.
void stop_in_debugger() {
  static std::mutex one_at_a_time;
  const std::scoped_lock lock(one_at_a_time);
  struct sigaction ignore{};
  struct sigaction before{};
  ignore.sa_handler = SIG_IGN;
  sigaction(SIGTRAP, &ignore, &before);
  std::raise(SIGTRAP);
  // If it is blocked it is now pending, and ignoring it once more drops it.
  sigaction(SIGTRAP, &ignore, nullptr);
  sigaction(SIGTRAP, &before, nullptr);
}

}  // namespace twinrun::detail
