#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <twinrun/seeded/registry.hpp>
#include <twinrun/trace/event.hpp>

namespace twinrun::detail {

/// The events of a traced run while it lasts. They are small and never move, and get their names only at the end.
class EventLog {
 public:
  struct Entry {
    TaskIndex task;
    ObjectIndex object;
    trace::Op op;
    trace::Status status;
    std::optional<std::uint64_t> choice;
    std::string value;
    Location where;
  };

  void add(Entry&& entry);
  trace::Trace take_trace(const Registry& registry);

 private:
  static constexpr std::size_t page_length = 256;

  std::vector<std::vector<Entry>> pages_;
};

}  // namespace twinrun::detail
