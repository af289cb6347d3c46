// Runs a body many times, each under another schedule. Link twinrun::testing. See docs/testing.md.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <typeinfo>

#include <twinrun/detail/function_ref.hpp>
#include <twinrun/location.hpp>
#include <twinrun/twinrun.hpp>
#include <twinrun/verdict.hpp>

namespace twinrun {

struct Search {
  std::size_t runs = 1000;
  std::uint64_t seed = 0;
  /// Off: the clock creeps forward with each step and jumps only when all tasks wait, so a generous timeout never fires
  /// by surprise. On: the next timer may fire at any step.
  bool racing_timers = false;
  std::string strategy = "auto";         ///< One of those in docs/strategies.md.
  std::uint64_t step_limit = 1'000'000;  ///< A run that gets this far, though fairly scheduled, is a livelock.
  unsigned domains = 1;
  std::size_t stack_size = 1 << 20;
  std::size_t task_limit = 10'000;  ///< A run that spawns more makes the search `inconclusive`.
  /// No run starts after this long. A failure that was found in time is still shrunk.
  std::optional<std::chrono::duration<double>> time_limit{};
  /// As in Config, but a stack is out of reach during every wait, so that a use of it by another task is found. Unset,
  /// it comes from TWINRUN_COMPACT_STACKS.
  std::optional<bool> compact_stacks{};
};

struct Finding {
  Verdict verdict = Verdict::pass;
  std::size_t runs = 0;      ///< Up to and including the one that failed.
  std::string report;        ///< For a person.
  std::string replay;        ///< One word, for `replay` or TWINRUN_REPLAY. Empty if nothing failed.
  bool exhausted = false;    ///< The exhaustive strategy has tried every schedule.
  bool out_of_time = false;  ///< `Search::time_limit` ended the search before it had made all its runs.
};

namespace detail {

struct TestBody {
  FunctionRef<void()> run;
  /// Tells the bodies of one program apart, so that TWINRUN_REPLAY goes to the right one.
  std::string_view name{};
  std::uint32_t line = 0;
  /// The argument that makes the program run this test alone, if it needs one.
  std::string_view filter{};
  bool is_named = !filter.empty();  ///< `name` is one to show.
  bool is_whole_program = false;
};

enum class Compare : std::uint8_t {
  never,
  first_runs,  ///< A few more runs on both runtimes, in which coroutines keep to one thread.
  always,
};

Finding search_body(const Search& search, Compare compare, const TestBody& body);
Finding replay_body(std::string_view token, const TestBody& body);
/// Searches the body of the framework's current test, and fails that test if anything is found.
void run_test(const Search& search, const TestBody& body);

/// Each run gets a fresh copy of the body, as `run` would give it, so a `mutable` lambda starts alike each time.
template <class F>
void call_afresh(F& body) {
  if constexpr (std::is_copy_constructible_v<F> && !std::is_invocable_v<const F&>) {
    F copy = body;
    static_cast<void>(copy());
  } else {
    static_cast<void>(body());
  }
}

template <class F>
Finding search_with(const Search& search, Compare compare, F& body, Location where) {
#ifdef __cpp_rtti
  const std::string_view name = typeid(F).name();
#else
  const std::string_view name = where.file;
#endif
  return search_body(search, compare, {[&] { call_afresh(body); }, name, where.line});
}

}  // namespace detail

/// Hunts for a failure, on P2, and shrinks it. Throws std::invalid_argument if `search` makes no sense.
template <class F>
[[nodiscard]] Finding explore(const Search& search, F body, Location where = {}) {
  return detail::search_with(search, detail::Compare::never, body, where);
}

/// The same, and compares P1 with P2 on every run.
template <class F>
[[nodiscard]] Finding check(const Search& search, F body, Location where = {}) {
  return detail::search_with(search, detail::Compare::always, body, where);
}

/// Runs a finding's schedule again. If the token is damaged or no longer fits the body, the verdict is `inconclusive`
/// and the report says why.
template <class F>
[[nodiscard]] Finding replay(std::string_view token, F body) {
  return detail::replay_body(token, {[&] { detail::call_afresh(body); }});
}

namespace testing {
// NOLINTBEGIN(misc-unused-using-decls)
using twinrun::check;
using twinrun::explore;
using twinrun::Finding;
using twinrun::replay;
using twinrun::Search;
using twinrun::Verdict;
// NOLINTEND(misc-unused-using-decls)
}  // namespace testing

}  // namespace twinrun
