// Who waits for what, in the words of a Deadlock exception and of a dump.
#include "deadlock_text.hpp"

#include <algorithm>
#include <span>
#include <string>

#include <twinrun/core/call.hpp>
#include <twinrun/trace/composite.hpp>

namespace twinrun::detail {
namespace {

constexpr std::size_t most_listed = 20;

std::string list_names(std::span<const std::string> names, const trace::Labels& labels) {
  std::string text;
  for (const std::string& name : names.first(std::min(names.size(), most_listed))) {
    if (!text.empty()) text += ", ";
    text += labelled(name, labels);
  }
  return names.size() > most_listed ? text + " and more" : text;
}

}  // namespace

std::string labelled(const std::string& name, const trace::Labels& labels) {
  const auto label = labels.find(name);
  return label != labels.end() && label->second != name ? label->second + ' ' + name : name;
}

std::string describe_wait(const trace::Waiting& waiting, const trace::Labels& labels) {
  std::string text = labelled(waiting.task, labels) + " waits ";
  const std::string object = waiting.objects.empty() ? "" : labelled(waiting.objects.front(), labels);
  if (waiting.op == Op::end_scope) {
    text += "at the end of a scope for " + list_names(waiting.holders, labels);
  } else if (!trace::composite_kind(object).empty()) {
    text.append("for ").append(trace::whole_of(object));
  } else {
    text.append("in ").append(to_string(waiting.op));
    if (!waiting.objects.empty()) text += " for " + list_names(waiting.objects, labels);
    if (!waiting.holders.empty() && waiting.op != Op::join) text += ", held by " + list_names(waiting.holders, labels);
  }
  if (waiting.place.line != 0) text += ", at " + waiting.place.file + ':' + std::to_string(waiting.place.line);
  return text;
}

std::string describe_deadlock(const trace::Execution& execution) {
  std::string text = "deadlock: every task is blocked";
  const std::span<const trace::Waiting> all = execution.waiting;
  for (const trace::Waiting& waiting : all.first(std::min(all.size(), most_listed))) {
    text += "\n  " + describe_wait(waiting, execution.labels);
  }
  if (all.size() > most_listed) text += "\n  and " + std::to_string(all.size() - most_listed) + " more";
  return text;
}

}  // namespace twinrun::detail
