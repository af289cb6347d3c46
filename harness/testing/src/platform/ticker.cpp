#include "ticker.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <charconv>
#include <csignal>
#include <cstring>
#include <ctime>
#include <mutex>
#include <string_view>
#include <system_error>

namespace twinrun::detail {
namespace {

/// Few programs use it, it is ignored by default, and a debugger does not stop for it.
constexpr int tick_signal = SIGURG;

struct sigaction action_before_ticks;
constinit std::atomic<void (*)()> thread_visitor = nullptr;

void on_tick_signal(int signal, siginfo_t* info, void* context) {
  const int saved_errno = errno;
  if (info->si_code == SI_TIMER) {
    static_cast<Ticker::Listener*>(info->si_value.sival_ptr)->tick();
  } else if (const auto visit = thread_visitor.load()) {
    visit();
  } else if ((action_before_ticks.sa_flags & SA_SIGINFO) != 0) {
    action_before_ticks.sa_sigaction(signal, info, context);
  } else if (action_before_ticks.sa_handler != SIG_DFL && action_before_ticks.sa_handler != SIG_IGN) {
    action_before_ticks.sa_handler(signal);
  }
  errno = saved_errno;
}

/// Each time, since the program may have put its own handler in place of this one.
void handle_tick_signal() {
  static std::mutex one_at_a_time;
  const std::scoped_lock lock(one_at_a_time);
  struct sigaction action{};
  action.sa_sigaction = on_tick_signal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
  struct sigaction before{};
  sigaction(tick_signal, &action, &before);
  if (before.sa_sigaction != on_tick_signal) action_before_ticks = before;
}

/// Gives whether it was blocked.
bool mask_tick_signal(int how) {
  sigset_t only{};
  sigset_t before{};
  sigaddset(&only, tick_signal);
  pthread_sigmask(how, &only, &before);
  return sigismember(&before, tick_signal) == 1;
}

}  // namespace

struct Ticker::State {
  timer_t timer{};
  timespec interval{};
  bool was_blocked = false;
};

Ticker::Ticker(std::chrono::nanoseconds interval, Listener& listener) : state_(std::make_unique<State>()) {
  handle_tick_signal();
  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = tick_signal;
  event.sigev_value.sival_ptr = &listener;
  event._sigev_un._tid = gettid();
  if (timer_create(CLOCK_MONOTONIC, &event, &state_->timer) != 0) {
    throw std::system_error(errno, std::generic_category(), "twinrun: cannot start the timer that notices a hang");
  }
  state_->interval = {interval.count() / std::nano::den, interval.count() % std::nano::den};
  state_->was_blocked = mask_tick_signal(SIG_UNBLOCK);
  postpone();
}

Ticker::~Ticker() {
  timer_delete(state_->timer);
  if (state_->was_blocked) mask_tick_signal(SIG_BLOCK);
}

void Ticker::postpone() noexcept {
  const itimerspec times{state_->interval, state_->interval};
  timer_settime(state_->timer, 0, &times, nullptr);
}

// Not `readdir`, which allocates.
void interrupt_other_threads(void (*visit)()) {
  thread_visitor = visit;
  const int folder = open("/proc/self/task", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  alignas(dirent64) std::array<char, 2048> entries{};
  for (ssize_t size = 0; (size = getdents64(folder, entries.data(), entries.size())) > 0;) {
    for (ssize_t at = 0; at < size;) {
      const auto* entry = reinterpret_cast<const dirent64*>(entries.data() + at);
      pid_t thread = 0;
      std::from_chars(entry->d_name, entry->d_name + std::strlen(entry->d_name), thread);
      if (thread != 0 && thread != gettid()) syscall(SYS_tgkill, getpid(), thread, tick_signal);
      at += entry->d_reclen;
    }
  }
  close(folder);
}

bool is_being_debugged() {
  std::array<char, 1024> status{};
  const int file = open("/proc/self/status", O_RDONLY | O_CLOEXEC);
  const ssize_t size = read(file, status.data(), status.size());
  close(file);
  const std::string_view text(status.data(), size > 0 ? size : 0);
  return text.contains("TracerPid:") && !text.contains("TracerPid:\t0\n");
}

}  // namespace twinrun::detail
