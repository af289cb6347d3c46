// The text of a Deadlock exception.
#include <algorithm>
#include <span>
#include <string>

#include <twinrun/core/call.hpp>

namespace twinrun::detail {
namespace {

constexpr std::size_t most_listed = 20;

std::string list_names(std::span<const std::string> names, const trace::Labels& labels) {
  std::string text;
  for (const std::string& name : names.first(std::min(names.size(), most_listed))) {
    if (!text.empty()) text += ", ";
    const auto label = labels.find(name);
    if (label != labels.end() && label->second != name) text += label->second + ' ';
    text += name;
  }
  return names.size() > most_listed ? text + " and more" : text;
}

}  // namespace

std::string describe_deadlock(const trace::Execution& execution) {
  std::string text = "deadlock: every task is blocked";
  const std::span<const trace::Waiting> all = execution.waiting;
  for (const trace::Waiting& waiting : all.first(std::min(all.size(), most_listed))) {
    text += "\n  " + list_names({&waiting.task, 1}, execution.labels) + " waits ";
    if (waiting.op == Op::end_scope) {
      text += "at the end of a scope for " + list_names(waiting.holders, execution.labels);
    } else {
      text.append("in ").append(to_string(waiting.op));
      if (!waiting.objects.empty()) text += " for " + list_names(waiting.objects, execution.labels);
      if (!waiting.holders.empty() && waiting.op != Op::join) {
        text += ", held by " + list_names(waiting.holders, execution.labels);
      }
    }
    if (waiting.place.line != 0) text += ", at " + waiting.place.file + ':' + std::to_string(waiting.place.line);
  }
  if (all.size() > most_listed) text += "\n  and " + std::to_string(all.size() - most_listed) + " more";
  return text;
}

}  // namespace twinrun::detail
