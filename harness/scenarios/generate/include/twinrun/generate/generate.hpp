// Random scenarios. Each is well-formed, has finitely many schedules, and has no `expect` lines: any verdict may be
// right. <twinrun/oracle/shrink.hpp> counts their operations and shrinks them.
#pragma once

#include <cstdint>

#include <twinrun/oracle/scenario.hpp>

namespace rc {
template <class T>
class Gen;
}

namespace twinrun::generate {

/// For a RapidCheck property. Include <rapidcheck.h> to use it.
rc::Gen<oracle::Scenario> scenarios();

/// The scenario of that generator for a seed, in a file named `generated-SEED.twin`. It prints nothing. RapidCheck has
/// global state, so keep all calls on one thread.
oracle::Scenario generate(std::uint64_t seed);

}  // namespace twinrun::generate
