// A built-in case is a C++ program that leads the scheduler to one of its edges. Only one thread really runs at a time,
// so plain variables can keep its score.
#pragma once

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

#include "workload.hpp"

namespace twinrun::internals {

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

struct Case {
  std::string_view name;
  void (*program)(Outside&);
  unsigned domains = 1;
  std::optional<Setup> only_on{};
  std::optional<std::size_t> fixed_stacks{};
  Verdict verdict = Verdict::pass;
};

/// A second worker would make up for the first one's unfairness.
inline constexpr Setup lone_worker{Runtime::p2, 1};

std::span<const Case> budget_cases();
std::span<const Case> queue_cases();
std::span<const Case> waking_cases();
/// Those with few enough schedules to try them all.
std::span<const Case> small_cases();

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

}  // namespace twinrun::internals
