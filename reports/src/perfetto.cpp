#include <fmt/format.h>

#include <limits>

#include <twinrun/reports/formats.hpp>
#include <twinrun/reports/json.hpp>

#include "story.hpp"
#include "text.hpp"

namespace twinrun::reports {

std::string to_perfetto(const trace::Execution& execution) {
  constexpr std::uint64_t line_time = 1000;  // In microseconds, the format's unit.
  constexpr std::uint64_t slice_time = 800;
  const Story story = story_of({.execution = execution}, std::numeric_limits<std::size_t>::max());
  std::vector<std::string> events;
  const auto add = [&](std::size_t task, std::string_view name, std::string_view rest) {
    events.push_back(fmt::format(R"({{"pid":1,"tid":{},"name":{},{}}})", task + 1, json_quote(name), rest));
  };
  const auto add_slice = [&](std::size_t task, std::string_view name, std::uint64_t start, std::uint64_t length,
                             const trace::Place& place) {
    add(task, name,
        fmt::format(R"("ph":"X","cat":"step","ts":{},"dur":{},"args":{{"source":{}}})", start, length,
                    json_quote(to_string(place))));
  };

  add(0, "process_name", R"("ph":"M","args":{"name":"twinrun"})");
  for (std::size_t task = 0; task < story.tasks.size(); ++task) {
    add(task, "thread_name", fmt::format(R"("ph":"M","args":{{"name":{}}})", json_quote(story.tasks[task])));
    add(task, "thread_sort_index", fmt::format(R"("ph":"M","args":{{"sort_index":{}}})", task));
  }
  for (const StoryStep& step : story.steps) {
    add_slice(step.task, step.text, step.number * line_time, slice_time, step.place);
    if (!step.cause) continue;
    const StoryStep& cause = story.steps[*step.cause];
    const auto flow = [&](const StoryStep& end, std::string_view phase) {
      add(end.task, step.kind == StoryStep::Kind::wakes ? "wake" : "spawn",
          fmt::format(R"({},"cat":"flow","id":{},"ts":{})", phase, step.number, end.number * line_time + 1));
    };
    flow(cause, R"("ph":"s")");
    flow(step, R"("ph":"f","bp":"e")");
  }
  const std::uint64_t end = (execution.events.size() + 1) * line_time;
  for (const StoryWait& wait : story.waits) add_slice(wait.lane, wait.sentence, end, 4 * line_time, wait.place);
  return fmt::format("{{\"displayTimeUnit\":\"ms\",\"traceEvents\":[\n{}\n]}}\n", joined(events, ",\n"));
}

}  // namespace twinrun::reports
