// What a run has not given back.
#pragma once

#include <string>

#include "controlled_run.hpp"

namespace twinrun::internals {

/// After the last thread of a run has ended. Says what is left of its stacks, descriptors and memory, or nothing.
std::string describe_leftovers(const plain::ControlledRun& run, bool may_leak_memory);

}  // namespace twinrun::internals
