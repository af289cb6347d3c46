#include <fmt/format.h>

#include <map>
#include <numeric>
#include <set>

#include "../text.hpp"
#include "graph.hpp"

namespace twinrun::reports {
namespace {

/// No further chain of waits is begun past this many nodes. One that was begun is drawn to its end.
constexpr std::size_t enough_graph_nodes = 300;
constexpr std::size_t most_listed_waits = 50;

using Neighbours = std::vector<std::set<std::size_t>>;

/// Appends what `start` leads to, depth first, each node after all that it leads to.
void append_finished(const Neighbours& next, std::size_t start, std::vector<bool>& seen,
                     std::vector<std::size_t>& finished) {
  std::vector<std::pair<std::size_t, bool>> stack = {{start, false}};
  while (!stack.empty()) {
    const auto [node, is_finished] = stack.back();
    stack.pop_back();
    if (is_finished) finished.push_back(node);
    if (seen[node]) continue;
    seen[node] = true;
    stack.emplace_back(node, true);
    for (const std::size_t other : next[node]) stack.emplace_back(other, false);
  }
}

/// Kosaraju's algorithm. Two nodes get the same number if each leads to the other.
std::vector<std::size_t> components_of(const Neighbours& next) {
  Neighbours previous(next.size());
  std::vector<std::size_t> finished;
  std::vector<bool> seen(next.size());
  for (std::size_t node = 0; node < next.size(); ++node) {
    for (const std::size_t other : next[node]) previous[other].insert(node);
    append_finished(next, node, seen, finished);
  }
  std::vector<std::size_t> components(next.size());
  seen.assign(next.size(), false);
  for (; !finished.empty(); finished.pop_back()) {
    std::vector<std::size_t> members;
    append_finished(previous, finished.back(), seen, members);
    for (const std::size_t member : members) components[member] = finished.back();
  }
  return components;
}

/// A task leads to what it waits for, and an object to the tasks that hold it. Node `n` is the task of wait `n`.
class WaitGraph {
 public:
  explicit WaitGraph(const std::vector<StoryWait>& waits) : waits_(waits) {
    for (const StoryWait& wait : waits) numbers_.emplace(std::pair(wait.task, "task"), add_node(wait.task, "task"));
    for (std::size_t task = 0; task < waits.size(); ++task) add_edges(task);
    components_ = components_of(next_);
    rows_.resize(nodes_.size());
    for (std::size_t task = 0; task < waits.size(); ++task) {
      if (is_on_cycle(task)) add_chain(task);
    }
    // A parent that only waits for its children would add an edge to each of them, and explain nothing.
    for (std::size_t task = 0; task < waits.size(); ++task) {
      if (!waits[task].objects.empty() || waits[task].holders.empty()) add_chain(task);
    }
  }

  std::string render() const { return caption() + picture() + listing(); }

 private:
  std::size_t add_node(const std::string& label, std::string_view look) {
    nodes_.push_back(node_for(label, look));
    next_.emplace_back();
    return nodes_.size() - 1;
  }

  std::size_t node_called(const std::string& label, std::string_view look) {
    const auto [found, is_new] = numbers_.emplace(std::pair(label, look), nodes_.size());
    return is_new ? add_node(label, look) : found->second;
  }

  void add_edges(std::size_t task) {
    const auto add_edge = [&](std::size_t from, std::size_t to) { next_[from].insert(to); };
    std::vector<std::size_t> held;
    for (const std::string& object : waits_[task].objects) {
      held.push_back(node_called(object, "object"));
      add_edge(task, held.back());
    }
    if (held.empty()) held = {task};
    for (const std::string& holder : waits_[task].holders) {
      for (const std::size_t from : held) add_edge(from, node_called(holder, "task"));
    }
  }

  bool is_on_cycle(std::size_t from, std::size_t to) const { return components_[from] == components_[to]; }
  bool is_on_cycle(std::size_t node) const {
    return std::ranges::any_of(next_[node], [&](std::size_t other) { return is_on_cycle(node, other); });
  }

  /// Gives rows to all that `task` leads to. A cycle is followed first, so that its nodes stand together.
  void add_chain(std::size_t task) {
    if (order_.size() >= enough_graph_nodes) return;
    for (std::vector<std::size_t> stack = {task}; !stack.empty();) {
      const std::size_t node = stack.back();
      stack.pop_back();
      if (rows_[node]) continue;
      rows_[node] = order_.size();
      order_.push_back(node);
      const auto added = stack.insert(stack.end(), next_[node].rbegin(), next_[node].rend());
      std::partition(added, stack.end(), [&](std::size_t other) { return !is_on_cycle(node, other); });
    }
  }

  std::string picture() const {
    if (order_.empty()) return "";
    Graph graph;
    for (const std::size_t node : order_) {
      graph.nodes.push_back(nodes_[node]);
      for (const std::size_t other : next_[node]) {
        graph.edges.push_back({*rows_[node], *rows_[other], node < waits_.size() ? waits_[node].action : "held by",
                               is_on_cycle(node, other) ? "cycle" : ""});
      }
    }
    std::ranges::reverse(graph.edges);  // Where edges overlap, a cycle's are then on top.
    lay_out_in_column(graph);
    return R"(<div class="pane">)" + draw(graph, "Who waits for what") + "</div>";
  }

  std::string caption() const {
    std::size_t on_cycles = 0;
    std::vector<std::string> left_out;
    for (std::size_t task = 0; task < waits_.size(); ++task) {
      on_cycles += is_on_cycle(task) ? 1 : 0;
      if (!rows_[task]) left_out.push_back(waits_[task].task);
    }
    std::string text = on_cycles == 0 ? "No task is on a cycle of waits."
                                      : fmt::format("{} {} on a cycle of waits, drawn in red.",
                                                    counted(on_cycles, "task"), on_cycles == 1 ? "is" : "are");
    if (!left_out.empty()) {
      text += fmt::format(" The graph leaves out {}.",
                          left_out.size() > 3 ? counted(left_out.size(), "task") : joined(left_out));
    }
    return R"(<p class="note">)" + markup_escaped(text) + "</p>";
  }

  std::string listing() const {
    std::vector<std::size_t> tasks(waits_.size());
    std::iota(tasks.begin(), tasks.end(), 0);
    std::ranges::sort(tasks, {}, [&](std::size_t task) { return rows_[task].value_or(order_.size() + task); });
    std::string items;
    for (const std::size_t task : std::span(tasks).first(std::min(tasks.size(), most_listed_waits))) {
      items += fmt::format("<li><b>{}</b> {}</li>", markup_escaped(waits_[task].task),
                           markup_escaped(clipped(waits_[task].sentence, 200)));
    }
    if (tasks.size() > most_listed_waits) {
      items += fmt::format("<li>report.json has {}.</li>", counted(tasks.size() - most_listed_waits, "more task"));
    }
    return R"(<ul class="pane">)" + items + "</ul>";
  }

  const std::vector<StoryWait>& waits_;
  std::vector<Graph::Node> nodes_;
  std::map<std::pair<std::string, std::string_view>, std::size_t> numbers_;  ///< By whole label and look.
  Neighbours next_;
  std::vector<std::size_t> components_;
  std::vector<std::size_t> order_;                ///< The nodes that are drawn, from the top.
  std::vector<std::optional<std::size_t>> rows_;  ///< For each node, its index in `order_`.
};

}  // namespace

std::string wait_for_graph(const std::vector<StoryWait>& waits) {
  return waits.empty() ? "" : WaitGraph(waits).render();
}

}  // namespace twinrun::reports
