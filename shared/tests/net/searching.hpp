// For the tests that put the simulated network under a search.
#pragma once

#include <set>
#include <stdexcept>
#include <string>

#include <twinrun/testing.hpp>

#include "support.hpp"

namespace twinrun::test {

inline const net::Conditions calm{.short_transfers = false, .delay = 0ms};

inline void require(bool holds, const char* otherwise) {
  if (!holds) throw std::runtime_error(otherwise);
}

/// What `body` returns in each of its schedules.
template <class F>
std::set<std::string> every_result(const net::Conditions& conditions, F body) {
  std::set<std::string> results;
  const Finding finding = explore({.runs = 100'000, .strategy = "exhaustive"}, [&] {
    net::simulate(conditions);
    std::string result = body();
    // The search cancels a run that it finds to repeat another.
    if (!cancelled()) results.insert(std::move(result));
  });
  EXPECT_TRUE(finding.exhausted) << finding.report;
  return results;
}

inline std::string outcome_of(const std::error_code& error) { return error ? error.message() : "ok"; }

}  // namespace twinrun::test
