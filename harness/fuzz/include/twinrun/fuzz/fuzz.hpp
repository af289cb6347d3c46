// Generated scenarios as pieces of work.
#pragma once

#include <cstdint>

#include <twinrun/gate/campaign.hpp>

namespace twinrun::fuzz {

/// Generates case `index` of `seed`, puts it through the four checks and internals mode, and shrinks and saves it if it
/// fails. A planted fault exists only in the helper, so with one the four checks are left out.
gate::Piece piece(std::uint64_t seed, std::uint64_t index, const gate::Context& context);

}  // namespace twinrun::fuzz
