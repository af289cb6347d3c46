// Which rule a wrong event breaks.
#pragma once

#include <span>

#include <twinrun/oracle/rules.hpp>

#include "../machine/machine.hpp"

namespace twinrun::oracle {

/// The rule that says when a task's step may be taken, and what it gives.
Rule rule_of_step(const State& state, TaskId id);
/// The rule that says whom a step wakes.
Rule rule_of_wake(const State& state, const Move& cause);
/// The rule that an event breaks, when its task could only have taken one of `allowed`.
Rule rule_broken_by(const trace::Event& event, const State& state, TaskId id, std::span<const Move> allowed);

}  // namespace twinrun::oracle
