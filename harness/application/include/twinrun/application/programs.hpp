// A C++ program must print the same bytes, and succeed, on both runtimes.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <twinrun/application/campaign.hpp>

namespace twinrun::application {

/// Runs `words` free on P1, free on P2 with 1, 2 and 8 workers, and on both for each of `seeds` seeds.
Piece program_piece(const std::string& name, const std::vector<std::string>& words, std::uint64_t seed,
                    std::uint64_t seeds, const Context& context);

}  // namespace twinrun::application
