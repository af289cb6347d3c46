// Which task, object and step of an edited program is which of a saved run. Lines and names both shift with an edit,
// so this goes mostly by what each of them does.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <tuple>

#include <twinrun/backend/random.hpp>
#include <twinrun/trace/event.hpp>

namespace twinrun::search {

struct Counterparts {
  /// From a name in the present program to the saved one, or to "" for something new. Any other name is unchanged.
  using Names = std::map<std::string, std::string, std::less<>>;
  /// A task, by its present name, an operation and its line.
  using Statement = std::tuple<std::string, trace::Op, std::uint32_t>;

  Names tasks;
  Names objects;
  std::set<Statement> inserted;
  /// Saved steps that are gone, though the next of their task looks just like them.
  std::set<const trace::Event*> removed;

  bool operator==(const Counterparts&) const = default;
};

std::string saved_name(const Counterparts::Names& names, const std::string& present);

/// A guess from a run of each. The more `doubt`, from 0 to 8, the further it may be from the likeliest.
Counterparts find_counterparts(const trace::Trace& saved, const trace::Trace& present, unsigned doubt,
                               detail::Random& random);

}  // namespace twinrun::search
