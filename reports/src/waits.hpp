// Which of a deadlock's waits tell most. Each is given by its index in `Execution::waiting`.
#pragma once

#include <cstddef>
#include <vector>

#include <twinrun/trace/execution.hpp>

namespace twinrun::reports {

/// One cycle, from the first of its waits on. Each is for the task of the next. Empty if there is none.
std::vector<std::size_t> cycle_of_waits(const trace::Execution& execution);

/// At most `most`, in order. That cycle goes first, then other tasks that hold someone up, and then one for each place.
std::vector<std::size_t> telling_waits(const trace::Execution& execution, std::size_t most);

}  // namespace twinrun::reports
