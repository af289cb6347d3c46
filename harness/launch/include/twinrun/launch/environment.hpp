#pragma once

#include <twinrun/config.hpp>
#include <twinrun/core/settings.hpp>

namespace twinrun::launch {

/// Fills in the runtime, the workers and the seed from the environment, and the first two from their defaults. Throws
/// std::invalid_argument for a value that makes no sense, wherever it came from.
Config complete(Config config);

/// From TWINRUN_NO_RACES and TWINRUN_MEMORY_MODEL. Throws likewise.
detail::MemoryChecks memory_checks_from_environment();
/// From TWINRUN_COMPACT_STACKS.
bool compact_stacks_from_environment();

}  // namespace twinrun::launch
