#include "signal_subscription.hpp"

#include <semaphore.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>

#include <twinrun/error.hpp>

#include "signal_masks.hpp"

namespace twinrun::detail {
namespace {

/// A handler takes this lock too. So anyone else blocks signals first, and no thread ever waits for itself.
struct Subscriptions {
  void lock() {
    while (locked.exchange(true)) std::this_thread::yield();
  }
  void unlock() { locked.store(false); }

  std::atomic<bool> locked = false;
  List<SignalSubscription> all;
  std::array<unsigned, NSIG> counts{};
  std::array<struct sigaction, NSIG> earlier_actions{};
};

constinit Subscriptions subscriptions;

void check_signal(int signal) {
  // The C library refuses the numbers that are no signals, and those that it keeps for itself.
  struct sigaction present{};
  if (sigaction(signal, nullptr, &present) != 0)
    throw Panic(std::to_string(signal) + " is no signal that a program can use");
  if (signal == SIGKILL || signal == SIGSTOP) throw Panic(signal_name(signal) + " cannot be caught");
  if (signal == SIGSEGV || signal == SIGBUS || signal == SIGFPE || signal == SIGILL) {
    throw Panic(signal_name(signal) + " reports a fault, from which its thread cannot go on");
  }
}

}  // namespace

SignalSubscription::SignalSubscription(std::vector<int> signals, std::function<void(int)> react)
    : signals_(std::move(signals)), react_(std::move(react)) {
  std::ranges::for_each(signals_, check_signal);
  struct sigaction action{};
  action.sa_handler = on_signal;
  action.sa_flags = handler_flags;
  sigfillset(&action.sa_mask);

  const SignalsBlocked blocked;
  const std::lock_guard held(subscriptions);
  subscriptions.all.push_back(*this);
  for (const int signal : signals_) {
    if (subscriptions.counts[signal]++ == 0) sigaction(signal, &action, &subscriptions.earlier_actions[signal]);
  }
}

SignalSubscription::~SignalSubscription() {
  const SignalsBlocked blocked;
  const std::lock_guard held(subscriptions);
  subscriptions.all.remove(*this);
  for (const int signal : signals_) {
    if (--subscriptions.counts[signal] == 0) sigaction(signal, &subscriptions.earlier_actions[signal], nullptr);
  }
}

void SignalSubscription::on_signal(int signal) {
  const int saved = errno;
  const std::lock_guard held(subscriptions);
  for (const SignalSubscription* each = subscriptions.all.front(); each; each = each->next) {
    if (std::ranges::count(each->signals_, signal) != 0) each->react_(signal);
  }
  errno = saved;
}

void call_after_signal(int signal, void (*react)()) {
  static std::mutex mutex;
  static std::array<bool, NSIG> has_thread{};
  check_signal(signal);
  const std::lock_guard held(mutex);
  if (has_thread[signal]) return;

  const auto arrivals = std::make_shared<sem_t>();
  sem_init(arrivals.get(), 0, 0);
  auto subscription =
      std::make_unique<SignalSubscription>(std::vector{signal}, [arrivals](int) { sem_post(arrivals.get()); });
  // The thread must take no signal that the program means to wait for elsewhere.
  const SignalsBlocked blocked;
  std::thread([signal, react, arrivals, subscription = std::move(subscription)] {
    unblock_signals({signal, SIGSEGV, SIGBUS});
    while (true) {
      if (sem_wait(arrivals.get()) == 0) react();
    }
  }).detach();
  has_thread[signal] = true;
}

std::string signal_name(int signal) {
  const char* name = sigabbrev_np(signal);
  return name ? std::string("SIG") + name : "signal " + std::to_string(signal);
}

}  // namespace twinrun::detail
