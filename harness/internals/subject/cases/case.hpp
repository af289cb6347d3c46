// A built-in case is a C++ program that leads the runtime to one of its edges. It is instrumented like the runtime, so a
// plain variable that its tasks share also checks that their operations put them in order.
#pragma once

#include <chrono>
#include <cstddef>
#include <deque>
#include <functional>
#include <initializer_list>
#include <optional>
#include <span>
#include <string_view>

#include <twinrun/platform/sync.hpp>
#include <twinrun/scope.hpp>
#include <twinrun/verdict.hpp>

#include "../services.hpp"
#include "../subject.hpp"

namespace twinrun::internals {

using namespace std::chrono_literals;
using services::pick;

/// Threads that are no part of the run. They are joined after it.
class Outside {
 public:
  Outside() = default;
  Outside(const Outside&) = delete;
  Outside& operator=(const Outside&) = delete;
  ~Outside();

  /// What `work` has captured is destroyed on that thread.
  void start(std::function<void()> work);

 private:
  struct Outsider {
    std::function<void()> work;
    detail::sync::Thread thread{};
  };
  std::deque<Outsider> outsiders_;
};

/// A count that any threads may share. The search does not see it, so it is no step and puts nothing in order.
class Score {
 public:
  int get() const;
  /// Gives the sum.
  int add(int amount = 1);

 private:
  int value_ = 0;
};

// Which setups a case needs.
inline bool on_any(const Setup&) { return true; }
/// A task may block its whole thread.
inline bool on_two_threads(const Setup& setup) { return setup.workers >= 2; }
/// A second worker would make up for the first one's unfairness.
inline bool on_one_worker(const Setup& setup) { return setup.workers == 1; }
inline bool on_shipped_sizes(const Setup& setup) { return setup.sizes == Setup::Sizes::shipped; }
inline bool on_patient_clock(const Setup& setup) { return setup.timers == detail::Timers::patient; }

struct Case {
  std::string_view name;
  void (*program)(Outside&);
  bool (*suits)(const Setup&) = on_any;
  unsigned cost = 1;
  unsigned domains = 1;
  std::optional<std::size_t> fixed_stacks{};
  Verdict verdict = Verdict::pass;
};

std::span<const Case> budget_cases();
std::span<const Case> primitive_cases();
std::span<const Case> queue_cases();
std::span<const Case> socket_cases();
std::span<const Case> thread_cases();
std::span<const Case> waking_cases();
/// Those with few enough schedules to try them all.
std::span<const Case> small_cases();

/// Fails the run unless the case ends as it must.
void run_to_verdict(const Case& chosen, const Setup& setup);
/// Fails the run unless `holds`. `promise` is the rule's name.
void require(bool holds, std::string_view promise);

// `spawn` and `scope`, compiled once.
TaskHandle start(Scope& scope, const TaskOptions& options, std::function<void()> body);
void with_scope(detail::FunctionRef<void(Scope&)> body);

struct Role {
  const char* name;
  std::function<void()> body;
};
/// Runs each as a task of one scope.
void together(std::initializer_list<Role> roles);

/// Blocks the caller's whole thread, as a system call would, until a task that it has just spawned has done `help`.
void block_until_helped(void (*help)() = [] {});
/// Runs `body` beside a task that sleeps for an hour, and requires that the body does not have to wait for that.
void beside_distant_timer(detail::FunctionRef<void()> body);
/// Returns when every other task that can run has had to wait, unless timers may fire early.
void let_others_settle();
/// How often the run has given the pages of stacks back to the system.
int count_releases_of_pages();

}  // namespace twinrun::internals
