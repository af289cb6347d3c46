// TEST_P suites whose every test runs on P1, on P2 with 1, 2 and 8 workers, and perhaps under a seed on both.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <chrono>
#include <ostream>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <twinrun/twinrun.hpp>

namespace twinrun {

inline void PrintTo(const Config& config, std::ostream* out) {  // NOLINT(readability-identifier-naming)
  *out << (config.runtime == Runtime::p1 ? "p1" : "p2");
  if (config.seed) {
    *out << "_seeded";
  } else if (config.runtime == Runtime::p2) {
    *out << '_' << config.workers.value_or(0);
  }
}

}  // namespace twinrun

namespace twinrun::test {

using namespace std::chrono_literals;

inline std::vector<Config> free_configs() {
  return {{Runtime::p1, 1}, {Runtime::p2, 1}, {Runtime::p2, 2}, {Runtime::p2, 8}};
}

inline std::vector<Config> all_configs() {
  std::vector<Config> configs = free_configs();
  configs.push_back({Runtime::p1, 1, 7});
  configs.push_back({Runtime::p2, 1, 7});
  return configs;
}

class OnRuntime : public ::testing::TestWithParam<Config> {
 protected:
  template <class F>
  static auto run(F body) {
    return twinrun::run(GetParam(), std::move(body));
  }
  /// Runs `body(Scope&)` in a scope of the first task.
  template <class F>
  static auto run_scope(F body) {
    return run([&] { return scope(std::move(body)); });
  }
  static Config with_domains(unsigned domains) {
    Config config = GetParam();
    config.domains = domains;
    return config;
  }
};

/// The error of a Result that must have one.
template <class T>
Error error_of(const Result<T>& result) {
  return result ? Error() : result.error();
}

/// Blocks until the task is cancelled.
inline Result<> wait_for_cancellation() { return sleep(std::chrono::hours::max()); }

template <class Exception = Panic>
auto throws(const std::string& words) {
  return ::testing::ThrowsMessage<Exception>(::testing::HasSubstr(words));
}

}  // namespace twinrun::test

// NOLINTBEGIN(bugprone-macro-parentheses): a class name
#define TWINRUN_SUITE_ON(Suite, configs)            \
  class Suite : public twinrun::test::OnRuntime {}; \
  INSTANTIATE_TEST_SUITE_P(, Suite, ::testing::ValuesIn(configs), ::testing::PrintToStringParamName())
// NOLINTEND(bugprone-macro-parentheses)

#define SUITE_ON_EVERY_RUNTIME(Suite) TWINRUN_SUITE_ON(Suite, twinrun::test::all_configs())
/// For what needs real time, real parallelism or foreign threads.
#define SUITE_ON_FREE_RUNTIMES(Suite) TWINRUN_SUITE_ON(Suite, twinrun::test::free_configs())
