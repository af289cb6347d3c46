#include "race_reporter.hpp"

#include <algorithm>
#include <array>
#include <ranges>

#include "controlled_run.hpp"

namespace twinrun::plain {
namespace {

constexpr std::size_t most_frames_shown = 5;

std::string action_of(AccessKind kind) {
  return std::array{"read", "atomic read", "atomic write", "write", "free"}.at(std::to_underlying(kind));
}

/// It lies in a header such as Boost's: not the user's code, but a race there is that code's doing.
bool is_of_other_library(const detail::StackFrame& frame) {
  const std::string& file = frame.file;
  return !frame.is_users && file.contains("/include/") && !file.contains("/c++/") && !file.contains("/bits/") &&
         !file.contains("/include/twinrun/");
}

/// Templates make names that fill a screen. A long one loses all that stands in angle brackets.
std::string abridged(const std::string& function) {
  constexpr std::size_t longest_kept_whole = 80;
  if (function.size() <= longest_kept_whole) return function;
  std::string kept;
  int depth = 0;
  for (const char letter : function) {
    const bool is_operator = kept.ends_with("operator") || kept.ends_with("operator<");
    if (letter == '>' && depth > 0) --depth;
    if (depth == 0) kept += letter;
    if (letter == '<' && !is_operator) ++depth;
  }
  return depth == 0 ? kept : function;
}

}  // namespace

std::string short_place(Location where) {
  const std::string_view path = where.file;
  if (where.line == 0) return "an unknown line";
  return std::string(path.substr(path.rfind('/') + 1)) + ':' + std::to_string(where.line);
}

void RaceReporter::forget_objects_in(std::uintptr_t word) {
  run_.atomics.forget_word(word);
  run_.sync_objects.forget_word(word);
}

[[gnu::cold]] void RaceReporter::conflict(std::uintptr_t address, PastAccess earlier, PastAccess later) {
  // Tasks of twinrun's API share the variables of the thread that runs them, such as errno. And once there is a
  // verdict, they are unwound in an order that no strategy sees.
  if (!accessor->slot && (is_thread_local(address) || accessor->task.run->over())) return;
  ProcessState& process = run_.process;
  const bool is_ordered = accessor->clock.known.knows(process.shadow.epochs().owner_of(earlier.epoch), earlier.epoch);
  if (!is_ordered && may_follow_unseen_count(earlier, later)) return;
  const bool is_race = !is_ordered && run_.checks.reports_races && !is_suppressed(address, earlier.site, later.site);
  if (!is_ordered && !run_.checks.reports_races) {
    process.newly_racing.insert({process.sites.address_of(earlier.site), process.sites.address_of(later.site)});
  }
  const bool uses_freed = earlier.kind == AccessKind::free && (is_ordered || !run_.checks.reports_races);
  if (!is_race && !uses_freed) {
    // The model has no order for a plain store that an atomic access finds. The user has put up with the race, so the
    // store counts as the strongest kind. Else it would have consequences that no processor shows.
    const bool is_atomic = later.kind == AccessKind::atomic_read || later.kind == AccessKind::atomic_write;
    if (is_atomic && earlier.kind == AccessKind::write) accessor->clock.acquire(run_.everything_so_far());
    return;
  }

  const std::string what = is_race ? "a data race on " : "a use after free of ";
  std::string message =
      what + describe_memory(address) + describe_access("", later) + describe_access("earlier ", earlier);
  if (const char* library = unseen_library_in(earlier, later); library && is_race) {
    message += '\n' + std::string(library) +
               " is not instrumented. If its own atomics order these accesses, build it " +
               "with `twinrun c++`, or suppress race:" + library;
  }
  run_.give_verdict(*accessor, is_race ? Verdict::race : Verdict::panic, std::move(message),
                    process.sites.describe(later.site).where);
  // A task goes on until it is unwound, since its destructors may put back what the next run needs.
  if (accessor->slot) run_.leave_if_over(*accessor);
}

const char* RaceReporter::unseen_library_in(PastAccess earlier, PastAccess later) const {
  const char* library = run_.process.sites.describe(later.site).unseen_library;
  return library ? library : run_.process.sites.describe(earlier.site).unseen_library;
}

// A library that is not instrumented counts references unseen, and so the end of a shared object seems to race with its
// last use. If nothing does order the two, then another schedule has the use come second, and that is reported.
bool RaceReporter::may_follow_unseen_count(PastAccess earlier, PastAccess later) const {
  const auto destroys = [&](PastAccess access) {
    return access.kind == AccessKind::free || run_.process.sites.describe(access.site).is_in_destruction;
  };
  return earlier.kind != AccessKind::free && unseen_library_in(earlier, later) && destroys(later);
}

bool RaceReporter::is_suppressed(std::uintptr_t address, SiteId earlier, SiteId later) {
  ProcessState& process = run_.process;
  if (process.suppressions.empty()) return false;
  const auto is_named = [&](SiteId site) {
    const char* library = process.sites.describe(site).unseen_library;
    if (library && process.suppressions.match(library)) return true;
    return std::ranges::any_of(process.sites.frames_of(site), [&](const detail::StackFrame& frame) {
      return process.suppressions.match(frame.function) || process.suppressions.match(frame.file);
    });
  };
  const auto [entry, is_new] = process.is_suppressed.try_emplace({earlier, later});
  if (is_new) entry->second = is_named(earlier) || is_named(later);
  return entry->second || process.suppressions.match(detail::static_variable_at(reinterpret_cast<void*>(address)));
}

std::string RaceReporter::describe_memory(std::uintptr_t address) const {
  if (const std::string name = detail::static_variable_at(reinterpret_cast<void*>(address)); !name.empty()) {
    return '`' + name + '`';
  }
  if (const auto owner = run_.owner_of_stack(address)) return "a local variable of " + run_.name_of(*owner);
  const auto holds_it = [&](const Allocation& each) { return each.block.contains(address); };
  const auto found = std::find_if(allocations_.rbegin(), allocations_.rend(), holds_it);
  if (found == allocations_.rend()) return "memory";
  return "byte " + std::to_string(address - found->block.start) + " of " + std::to_string(found->block.size) +
         " that were allocated at " + short_place(run_.process.sites.describe(found->site).where);
}

std::string RaceReporter::describe_access(const char* when, PastAccess access) const {
  std::vector<detail::StackFrame> frames = run_.process.sites.frames_of(access.site);
  if (std::ranges::any_of(frames, &detail::StackFrame::is_users)) {
    constexpr std::size_t most_library_frames = 2;
    std::vector<detail::StackFrame> kept;
    for (const detail::StackFrame& frame : frames) {
      const bool is_innermost = kept.size() < most_library_frames && (kept.empty() || !kept.back().is_users);
      if (frame.is_users || (is_innermost && is_of_other_library(frame))) kept.push_back(frame);
    }
    frames = std::move(kept);
  }
  for (detail::StackFrame& frame : frames) frame.function = abridged(frame.function);
  const TaskIndex thread = run_.process.shadow.epochs().owner_of(access.epoch);
  std::string text = '\n' + (when + action_of(access.kind)) + " by " + run_.name_of(thread) + ':';
  for (const detail::StackFrame& frame : frames | std::views::take(most_frames_shown))
    text += "\n  " + to_string(frame);
  return text;
}

}  // namespace twinrun::plain
