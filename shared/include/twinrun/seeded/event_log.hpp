#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <twinrun/platform/sync.hpp>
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
    sync::Instant time;
  };

  void add(Entry&& entry);
  std::size_t size() const { return pages_.empty() ? 0 : (pages_.size() - 1) * page_length + pages_.back().size(); }
  trace::Trace take_trace(const Registry& registry);

 private:
  static constexpr std::size_t page_length = 256;

  std::vector<std::vector<Entry>> pages_;
};

}  // namespace twinrun::detail
