#pragma once

#include <cstdint>
#include <vector>

#include <twinrun/search/program.hpp>
#include <twinrun/search/schedule.hpp>

namespace twinrun::search {

/// A few pairs of steps whose order a panic, deadlock or livelock needs, as positions in the trace that `follow` gives.
/// It finds them by running the schedule with steps put off, within about `budget` steps.
std::vector<trace::Ordering> find_orderings(const Program& program, const Schedule& schedule,
                                            std::uint64_t budget = 1'000'000);

}  // namespace twinrun::search
