#pragma once

#include <string>

#include "../story.hpp"

namespace twinrun::reports {

/// A scenario's whole text. For C++, the lines around each of the story's places, from the files that are still there.
std::string source_listing(const Failure& failure, const Story& story);

/// The attributes by which the page's script finds a step's line in that listing.
std::string place_attributes(const trace::Place& place);

}  // namespace twinrun::reports
