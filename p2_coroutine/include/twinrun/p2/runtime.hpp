#pragma once

#include <twinrun/backend.hpp>

namespace twinrun::p2 {

// The two functions of a RuntimeEntry, with coroutines on work-stealing workers.
void run_free(detail::RunHandle& run);
void run_seeded(detail::RunHandle& run);

}  // namespace twinrun::p2
