#pragma once

#include <twinrun/config.hpp>

namespace twinrun::launch {

/// Fills in the runtime, the workers and the seed from the environment, and the first two from their defaults. Throws
/// std::invalid_argument for a value that makes no sense, wherever it came from.
Config complete(Config config);

}  // namespace twinrun::launch
