#include <utility>

#include <twinrun/seeded/event_log.hpp>

namespace twinrun::detail {

void EventLog::add(Entry&& entry) {
  if (pages_.empty() || pages_.back().size() == page_length) pages_.emplace_back().reserve(page_length);
  pages_.back().push_back(std::move(entry));
}

trace::Trace EventLog::take_trace(const Registry& registry) {
  trace::Trace events;
  events.reserve(size());
  for (std::vector<Entry>& page : pages_) {
    for (Entry& entry : page) {
      events.push_back({.task = registry.task_name(entry.task),
                        .op = entry.op,
                        .choice = entry.choice,
                        .object = entry.object == no_index ? std::string() : registry.object_name(entry.object),
                        .value = std::move(entry.value),
                        .status = entry.status,
                        .place = {entry.where.file, entry.where.line},
                        .time = entry.time.time_since_epoch()});
    }
    page = std::vector<Entry>();  // The events' own strings can reuse it.
  }
  pages_.clear();
  return events;
}

}  // namespace twinrun::detail
