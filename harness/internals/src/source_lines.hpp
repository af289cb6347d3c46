// Which lines of the library the subject's code stands for.
#pragma once

#include <filesystem>

#include <twinrun/reports/results.hpp>

namespace twinrun::internals {

// These set what counts as the place of a step. Reading debug information takes longer than a short search does, so a
// search goes by address, and only a failure's runs go by line.
void locate_by_address();
void locate_by_line();

/// From now on the blocks of code that run are marked in that file, which any number of processes may share.
void mark_blocks_in(const std::filesystem::path& file);
/// The lines of the runtimes that have code, and those of which no block is marked.
reports::Reach reach_so_far();

}  // namespace twinrun::internals
