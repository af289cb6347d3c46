#include <algorithm>
#include <exception>
#include <future>
#include <mutex>
#include <ostream>
#include <string>
#include <vector>

#include <twinrun/platform/process.hpp>
#include <twinrun/task_dump.hpp>

#include "../platform/signal_subscription.hpp"
#include "deadlock_text.hpp"
#include "task_inspector.hpp"
#include "wait_graph.hpp"

namespace twinrun {
namespace detail {
namespace {

std::string counted(std::size_t count, const char* thing) {
  return std::to_string(count) + ' ' + thing + (count == 1 ? "" : "s");
}

std::string place_text(Location where) {
  return where.line == 0 ? "" : " at " + (where.file + (':' + std::to_string(where.line)));
}

const char* words_for(Activity activity) {
  switch (activity) {
    case Activity::unstarted:
      return "has not started";
    case Activity::running:
      return "is running";
    case Activity::ready:
      return "is ready to run";
    default:
      return "could not be stopped, so its stack is unknown";
  }
}

class DumpText {
 public:
  void add_run(std::vector<InspectedTask> tasks, bool seeded) {
    if (tasks.empty()) return;
    text_ += "\nRun " + std::to_string(++runs_) + (seeded ? ", which is seeded, has " : " has ") +
             counted(tasks.size(), "task") + ".\n";
    std::vector<SeenTask> seen;
    for (InspectedTask& task : tasks) seen.push_back(std::move(task.seen));
    WaitGraph graph(std::move(seen));
    trace::Labels labels;
    graph.name_tasks(labels);
    for (std::size_t index = 0; index < tasks.size(); ++index) {
      const SeenTask& task = graph.tasks()[index];
      text_ += '\n';
      text_ += task.wait ? describe_wait(graph.wait_of(task, labels), labels)
                         : labelled(graph.name_of(task), labels) + ' ' + words_for(tasks[index].activity);
      text_ += '\n';
      if (task.scope) {
        text_ += "  spawned" + place_text(task.spawned) + ", in the scope that " +
                 labelled(graph.name_of_scope_owner(task), labels) + " opened" + place_text(task.scope_opened) + '\n';
      }
      add_stack(tasks[index]);
    }
  }

  std::string whole() const {
    std::string text =
        "twinrun: " + (runs_ == 0 ? "no run is going on" : "the tasks of " + counted(runs_, "run")) + '\n';
    text += text_;
    if (runs_ > 0 && !any_has_lines_) text.append("\n").append(advice_on_missing_lines()).append("\n");
    return text;
  }

 private:
  /// Where the user's frames can be told apart, the libraries' are left out, except those in which a task is running.
  /// With no debug information they cannot be, since the user's code may have been inlined into a library's template.
  void add_stack(const InspectedTask& task) {
    const std::vector<StackFrame> frames = frames_of(task.stack);
    const auto innermost = std::ranges::find_if(frames, &StackFrame::is_users);
    const bool has_lines = std::ranges::any_of(frames, [](const auto& frame) { return frame.is_users && frame.line; });
    any_has_lines_ |= has_lines;
    std::size_t number = 0;
    for (auto frame = frames.begin(); frame != frames.end(); ++frame) {
      if (has_lines && !frame->is_users && (frame > innermost || task.activity != Activity::running)) continue;
      text_ += "  #" + std::to_string(number++) + ' ' + to_string(*frame) + '\n';
    }
    if (task.stack_is_cut) text_ += "  and more frames\n";
  }

  std::string text_;
  std::size_t runs_ = 0;
  bool any_has_lines_ = false;
};

std::string dump_text() {
  static std::mutex one_at_a_time;
  const std::lock_guard held(one_at_a_time);
  TaskInspector inspector;
  DumpText text;
  // The text is made during the visit, since the file of a Location may go with its run.
  LiveRun::for_each([&](Run& run) { text.add_run(inspector.inspect(run), run.settings().seeded.strategy != nullptr); });
  return text.whole();
}

/// A task's stack may be too small to read debug information on. And from another thread, the caller is seen like any
/// running task.
std::string dump_text_from_new_thread() { return std::async(std::launch::async, dump_text).get(); }

void dump_after_signal() try { write_error(dump_text()); } catch (const std::exception& error) {
  write_error("twinrun: cannot dump the tasks: ");
  write_error(error.what());
  write_error("\n");
}

}  // namespace
}  // namespace detail

void dump_tasks(std::ostream& out) { out << detail::dump_text_from_new_thread() << std::flush; }
void dump_tasks() { detail::write_error(detail::dump_text_from_new_thread()); }
void dump_tasks_on_signal(int signal) { detail::call_after_signal(signal, detail::dump_after_signal); }

}  // namespace twinrun
