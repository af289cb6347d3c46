#pragma once

#include <cstddef>
#include <string_view>

#include <twinrun/oracle/scenario.hpp>

namespace twinrun::oracle {

/// Gives every name its slot or index, and refuses what is out of place.
void resolve(Scenario& scenario);

/// Refuses a call that has the wrong number of arguments.
void check_count(const Scenario& scenario, Position position, std::string_view callee, std::size_t given,
                 std::size_t fewest, std::size_t most);

}  // namespace twinrun::oracle
