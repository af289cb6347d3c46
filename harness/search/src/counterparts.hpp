// Which task, object and step of an edited program is which of a saved run. Lines and names both shift with an edit,
// so this goes mostly by what each of them does.
#pragma once

#include <map>
#include <string>

#include <twinrun/backend/random.hpp>
#include <twinrun/trace/event.hpp>

#include "step_edits.hpp"

namespace twinrun::search {

struct Counterparts {
  /// From a name in the present program to the saved one, or to "" for something new. Any other name is unchanged.
  using Names = std::map<std::string, std::string, std::less<>>;

  Names tasks;
  Names objects;
  StepEdits steps;

  bool operator==(const Counterparts&) const = default;
};

std::string saved_name(const Counterparts::Names& names, const std::string& present);

/// A guess from a run of each. The more `doubt`, from 0 to 8, the further it may be from the likeliest.
Counterparts find_counterparts(const trace::Trace& saved, const trace::Trace& present, unsigned doubt,
                               detail::Random& random);

}  // namespace twinrun::search
