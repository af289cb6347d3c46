// Measuring a scenario, and making it smaller.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>

#include <twinrun/oracle/scenario.hpp>

namespace twinrun::oracle {

/// The statements of all functions, nested ones included. A `let` is a declaration and does not count.
std::size_t count_statements(const Scenario& scenario);

/// How often the text uses each operation and each kind of block, by its spelling: `send`, `spawn`, `timeout`, `catch`.
std::map<std::string, std::size_t> count_operations(const Scenario& scenario);

/// Simplifies a scenario for as long as some simpler one `still_fails`. Every candidate is well-formed and has its own
/// source text. One for which `still_fails` throws LimitExceeded is passed over. The `expect` lines stay as they are.
/// The work is bounded, so a very large scenario may stay larger than it need be.
Scenario shrink(const Scenario& scenario, const std::function<bool(const Scenario&)>& still_fails);

}  // namespace twinrun::oracle
