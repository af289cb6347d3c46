// What the contracts share. Each file beside this one has those for one part of the seam.
#pragma once

#include <chrono>
#include <functional>
#include <initializer_list>
#include <span>

#include <twinrun/backend.hpp>
#include <twinrun/candidate/contracts.hpp>
#include <twinrun/twinrun.hpp>

namespace twinrun::candidate {

using namespace std::chrono_literals;

std::span<const Contract> signal_contracts();
std::span<const Contract> timer_contracts();
std::span<const Contract> task_contracts();
std::span<const Contract> outside_contracts();

/// Runs `body` free with one worker, and again with several.
void run_on(Runtime runtime, const std::function<void()>& body, unsigned domains = 1);
/// Runs each as a task of one scope.
void together(std::initializer_list<std::function<void()>> bodies);
/// Throws, with `otherwise` as the message, unless `holds`.
void require(bool holds, const char* otherwise);
/// Runs `body`, and takes a deadlock to mean `otherwise`.
void require_no_deadlock(const char* otherwise, const std::function<void()>& body);

inline backend::Schedulable& own_task() { return *backend::current_schedulable(); }

}  // namespace twinrun::candidate
