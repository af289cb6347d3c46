#pragma once

#include <vector>

#include <twinrun/search/program.hpp>
#include <twinrun/search/schedule.hpp>

namespace twinrun::search {

/// A few pairs of steps whose order a panic, deadlock or livelock needs, as positions in the trace that `follow` gives.
/// It finds them by running the schedule with steps put off, within a fixed budget.
std::vector<trace::Ordering> find_orderings(const Program& program, const Schedule& schedule);

}  // namespace twinrun::search
