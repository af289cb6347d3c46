#pragma once

#include <twinrun/backend.hpp>

namespace twinrun::p1 {

// The two functions of a RuntimeEntry, with an OS thread for each task.
void run_free(detail::RunHandle& run);
void run_seeded(detail::RunHandle& run);

}  // namespace twinrun::p1
