#include "story.hpp"

#include <fmt/format.h>

#include <map>
#include <set>

#include <twinrun/reports/shell.hpp>

#include "text.hpp"

namespace twinrun::reports {
namespace {

using trace::Op;

/// Tasks or objects that share a label are told apart as worker[1] and worker[2].
class DisplayNames {
 public:
  explicit DisplayNames(const trace::Execution& execution) : labels_(execution.labels) {
    for (const trace::Event& event : execution.events) {
      if (event.op == Op::spawn && !event.value.empty()) labels_.emplace(event.object, event.value);
    }
    std::map<std::string, std::vector<std::string>> bearers;
    for (const auto& [name, label] : labels_) bearers[label].push_back(name);
    for (auto& [label, names] : bearers) {
      if (names.size() == 1) continue;
      // main.2 comes before main.10.
      std::ranges::sort(names, {},
                        [](const std::string& name) { return std::pair(name.size(), std::string_view(name)); });
      for (std::size_t at = 0; at < names.size(); ++at) labels_[names[at]] = fmt::format("{}[{}]", label, at + 1);
    }
  }

  std::string operator()(const std::string& name) const {
    const auto found = labels_.find(name);
    return printable(found == labels_.end() || found->second.empty() ? name : found->second);
  }

  std::vector<std::string> operator()(std::vector<std::string> names) const {
    for (std::string& name : names) name = (*this)(name);
    return names;
  }

 private:
  trace::Labels labels_;
};

bool is_noise(const trace::Event& event) {
  if (event.status != trace::Status::ok) return false;
  return (event.op == Op::check && event.value == "0") || event.op == Op::end_timeout;
}

bool value_is_argument(Op op) {
  constexpr std::array given = {Op::send,    Op::try_send, Op::store, Op::acquire,
                                Op::release, Op::print,    Op::roam,  Op::write};
  return std::ranges::find(given, op) != given.end();
}

std::string action_of(const trace::Event& event, const DisplayNames& name) {
  const std::string object = name(event.object);
  const std::string value = name(event.value);
  switch (event.op) {
    case Op::spawn:
      return "spawn " + object;
    case Op::end:
      return "ends";
    case Op::end_scope:
      return "leaves its scope";
    case Op::fail:
      return "fails its scope";
    case Op::timer:
      return "timer fires";
    case Op::check:
      return event.value == "1" ? "sees it is cancelled" : "is not cancelled";
    case Op::give_up:
      return object.empty() ? "gives up" : "gives up on " + object;
    case Op::choose:
      return fmt::format("choose -> {}", event.choice.value_or(0));
    default:
      break;
  }
  std::string text = event.op == Op::wake ? "wakes" : std::string(to_string(event.op));
  if (event.choice) text += fmt::format(" arm {}", *event.choice);
  if (event.op == Op::wake || event.op == Op::select) {
    if (!object.empty()) text += " on " + object;
  } else if (value_is_argument(event.op) && !value.empty()) {
    return fmt::format("{}({}{}{})", text, object, object.empty() ? "" : ", ", value);
  } else {
    text += fmt::format("({})", object);
  }
  if (value.empty()) return text;
  return text + (event.op == Op::add || event.op == Op::exchange ? ", was " : " -> ") + value;
}

StoryStep step_of(const trace::Event& event, const DisplayNames& name) {
  StoryStep step{.text = action_of(event, name), .place = event.place};
  if (event.status == trace::Status::blocked) {
    step.text += " blocks";
    step.kind = StoryStep::Kind::blocks;
  } else if (event.status != trace::Status::ok) {
    step.text += fmt::format(": {}", to_string(event.status));
  }
  if (event.op == Op::wake) step.kind = StoryStep::Kind::wakes;
  if (event.op == Op::fail || event.status == trace::Status::panicked) step.kind = StoryStep::Kind::fails;
  return step;
}

/// The last event at which a panic began, as against being passed on by a join or a scope.
std::optional<std::size_t> origin_of_panic(const trace::Trace& events) {
  std::optional<std::size_t> origin;
  std::set<std::string_view> passing_on;
  for (std::size_t at = 0; at < events.size(); ++at) {
    const trace::Event& event = events[at];
    const bool panicked = event.status == trace::Status::panicked;
    if (panicked && (event.op == Op::join || event.op == Op::end_scope)) passing_on.insert(event.task);
    if ((event.op == Op::fail || (panicked && event.op == Op::end)) && !passing_on.contains(event.task)) origin = at;
  }
  return origin;
}

/// The indices of the events worth showing, each with the number of others left out before it.
std::vector<std::pair<std::size_t, std::size_t>> events_to_show(const Failure& failure, std::size_t most) {
  const trace::Trace& events = failure.execution.events;
  std::vector<std::size_t> telling;
  for (std::size_t at = 0; at < events.size() && at <= failure.rejected_event.value_or(at); ++at) {
    if (!is_noise(events[at]) || at == failure.rejected_event) telling.push_back(at);
  }
  // Where not all fit, what leads up to a panic says more than the other tasks' ending after it.
  if (telling.size() > most && failure.execution.outcome.verdict == Verdict::panic && !failure.rejected_event) {
    std::erase_if(telling, [last = origin_of_panic(events)](std::size_t at) { return at > last.value_or(at); });
  }
  const std::size_t head = most / 4;
  const std::size_t surplus = telling.size() - std::min(most, telling.size());
  std::vector<std::pair<std::size_t, std::size_t>> shown;
  for (std::size_t at = 0; at < telling.size(); ++at) {
    if (at == head) at += surplus;
    shown.emplace_back(telling[at], at == head + surplus ? surplus : 0);
  }
  return shown;
}

void add_steps(Story& story, const Failure& failure, const DisplayNames& name, std::size_t most) {
  std::map<std::string, std::size_t> lanes;
  std::map<std::string, std::size_t> spawned_by;
  std::optional<std::size_t> last_step;
  for (const auto& [at, skipped] : events_to_show(failure, most)) {
    const trace::Event& event = failure.execution.events[at];
    const auto [lane, is_new] = lanes.emplace(event.task, story.tasks.size());
    if (is_new) story.tasks.push_back(name(event.task));
    if (skipped != 0) last_step.reset();

    StoryStep step = step_of(event, name);
    step.number = failure.dropped_events + at + 1;
    step.task = lane->second;
    step.rejected = at == failure.rejected_event;
    step.skipped_before = skipped + (story.steps.empty() ? failure.dropped_events : 0);
    if (const auto spawn = spawned_by.extract(event.task)) step.cause = spawn.mapped();
    if (event.op == Op::spawn) spawned_by[event.object] = story.steps.size();
    if (event.op == Op::wake) {
      step.cause = last_step;
    } else {
      last_step = story.steps.size();
    }
    story.steps.push_back(std::move(step));
  }
}

StoryWait wait_of(const trace::Waiting& waiting, const DisplayNames& name) {
  StoryWait wait{.task = name(waiting.task),
                 .objects = name(waiting.objects),
                 .holders = name(waiting.holders),
                 .place = waiting.place};
  if (waiting.op == Op::end_scope || waiting.op == Op::join) {
    if (wait.holders.empty()) wait.holders = wait.objects;
    wait.objects.clear();
    wait.action = waiting.op == Op::join ? "join" : "end of scope";
    wait.sentence = waiting.op == Op::join ? "waits to join " : "waits at the end of its scope for ";
    wait.sentence += wait.holders.empty() ? "its children" : joined(wait.holders);
  } else {
    wait.action = to_string(waiting.op);
    wait.sentence = fmt::format("waits in {}({})", wait.action, joined(wait.objects));
    if (!wait.holders.empty()) wait.sentence += ", held by " + joined(wait.holders);
  }
  return wait;
}

std::string_view meaning_of(Verdict verdict) {
  switch (verdict) {
    case Verdict::deadlock:
      return "every task that is left waits, and nothing can wake one";
    case Verdict::livelock:
      return "tasks still run, but the program can no longer end";
    case Verdict::mismatch:
      return "P1 and P2 differ";
    case Verdict::nondeterministic:
      return "one schedule gave two results";
    default:
      return "";
  }
}

void add_title(Story& story, const Failure& failure) {
  // A deadlock's own message lists who waits, which has a section to itself.
  const bool retells = failure.message.empty() && failure.execution.waiting.empty();
  const std::string& message = retells ? failure.execution.message : failure.message;
  if (!failure.rule.empty()) story.details.push_back(printable(failure.rule));
  for (const std::string_view line : split_lines(message)) story.details.push_back(printable(line));
  std::string headline(meaning_of(failure.verdict));
  if (!story.details.empty()) {
    headline = story.details.front();
    story.details.erase(story.details.begin());
  }
  story.title = fmt::format("{}{}{}", name_of(failure), headline.empty() ? "" : ": ", headline);
  for (const std::string& other : failure.execution.other_failures)
    story.details.push_back("also: " + printable(other));
}

std::string context_of(const Failure& failure) {
  std::vector<std::string> parts;
  if (!failure.scenario.empty()) parts.push_back(printable(failure.scenario));
  if (failure.check != Check::explore) parts.push_back(fmt::format("check '{}'", to_string(failure.check)));
  if (!failure.runtime.empty()) parts.push_back("on " + printable(failure.runtime));
  if (failure.workers != 0) parts.push_back(counted(failure.workers, "worker"));
  return joined(parts);
}

trace::Place place_of(const Failure& failure) {
  const trace::Execution& execution = failure.execution;
  if (failure.place.line != 0) return failure.place;
  if (failure.rejected_event && *failure.rejected_event < execution.events.size()) {
    return execution.events[*failure.rejected_event].place;
  }
  if (execution.place.line != 0) return execution.place;
  // A parent that waits for its children is seldom where a deadlock's fault lies.
  for (const trace::Waiting& waiting : execution.waiting) {
    if (waiting.op != Op::end_scope && waiting.op != Op::join) return waiting.place;
  }
  return execution.waiting.empty() ? failure.place : execution.waiting.front().place;
}

std::string searched_of(const Failure& failure) {
  const Searched& searched = failure.searched;
  std::vector<std::string> parts;
  if (searched.runs != 0) parts.push_back("Found after " + counted(searched.runs, "run"));
  if (!searched.strategy.empty()) parts.push_back("strategy " + printable(searched.strategy));
  if (failure.seed) parts.push_back(fmt::format("{} {}", parts.empty() ? "Seed" : "seed", *failure.seed));
  if (searched.statements_before_shrinking != 0) {
    parts.push_back("scenario shrunk from " + counted(searched.statements_before_shrinking, "statement"));
  }
  std::string sentence = parts.empty() ? "" : joined(parts) + ".";
  if (searched.smaller_file.empty()) return sentence;
  return sentence + " A smaller scenario that fails alike: " + printable(searched.smaller_file);
}

}  // namespace

std::string_view name_of(const Failure& failure) {
  if (failure.check != Check::expect) return to_string(failure.verdict);
  if (failure.verdict == Verdict::pass) return "wrong output";
  return failure.verdict == Verdict::illegal ? "unmet expectation" : to_string(failure.verdict);
}

bool is_harmless(const Failure& failure) { return failure.verdict == Verdict::pass && failure.check != Check::expect; }

Story story_of(const Failure& failure, std::size_t most_steps) {
  const DisplayNames name(failure.execution);
  Story story{.context = context_of(failure),
              .place = place_of(failure),
              .steps_heading = "Steps",
              .searched = searched_of(failure),
              .command = shell_command(failure.command)};
  add_title(story, failure);
  add_steps(story, failure, name, most_steps);
  if (failure.searched.steps_before_shrinking > failure.execution.steps) {
    story.steps_heading += ", shrunk from " + grouped(failure.searched.steps_before_shrinking);
  }
  for (const trace::Waiting& waiting : failure.execution.waiting) {
    StoryWait& wait = story.waits.emplace_back(wait_of(waiting, name));
    wait.lane = std::ranges::find(story.tasks, wait.task) - story.tasks.begin();
    if (wait.lane == story.tasks.size()) story.tasks.push_back(wait.task);
  }
  return story;
}

std::vector<DifferenceRow> rows_of(const Difference& difference) {
  constexpr std::size_t widest = 100;
  const auto cell = [](const std::vector<std::string>& lines, std::size_t at) -> std::string {
    if (at < lines.size()) return clipped(printable(lines[at]), widest);
    return at == 0 ? "(nothing more)" : "";
  };
  std::vector<DifferenceRow> rows;
  std::uint64_t line = difference.line - difference.before.size();
  for (std::size_t at = 0; at < difference.before.size(); ++at) {
    rows.push_back({line++, cell(difference.before, at), cell(difference.before, at)});
  }
  for (std::size_t at = 0; at < std::max(difference.left.size(), difference.right.size()); ++at) {
    rows.push_back({line++, cell(difference.left, at), cell(difference.right, at)});
  }
  return rows;
}

std::string to_string(const trace::Place& place) {
  if (place.line == 0) return printable(place.file);
  return fmt::format("{}{}", place.file.empty() ? "line " : printable(place.file) + ":", place.line);
}

}  // namespace twinrun::reports
