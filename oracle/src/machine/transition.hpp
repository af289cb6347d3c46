#pragma once

#include <vector>

#include "machine.hpp"

namespace twinrun::oracle {

/// Does what a move does to objects and to other tasks, and appends a wake-up for each task that it unblocks.
void change_shared_state(Machine& machine, State& state, const Move& move, std::vector<Move>& wakes);

}  // namespace twinrun::oracle
