#include <cmath>
#include <numbers>

#include "../text.hpp"
#include "pictures.hpp"

namespace twinrun::reports {
namespace {

constexpr std::size_t most_graph_nodes = 14;

bool leads_to(const Graph& graph, std::size_t from, std::size_t goal, std::vector<bool>& seen) {
  if (from == goal) return true;
  if (seen[from]) return false;
  seen[from] = true;
  return std::ranges::any_of(
      graph.edges, [&](const Graph::Edge& edge) { return edge.from == from && leads_to(graph, edge.to, goal, seen); });
}

/// Depth first, so that a cycle's nodes come to stand beside each other.
void walk_from(const Graph& graph, std::size_t node, std::vector<std::size_t>& order) {
  if (std::ranges::find(order, node) != order.end()) return;
  order.push_back(node);
  for (const Graph::Edge& edge : graph.edges) {
    if (edge.from == node) walk_from(graph, edge.to, order);
  }
}

void add_wait(Graph& graph, const StoryWait& wait) {
  const auto node = [&](const std::string& name, std::string_view look) { return graph.node(clipped(name, 24), look); };
  const auto add_edge = [&](std::size_t from, const std::string& name, std::string_view look, std::string label) {
    if (graph.nodes.size() > most_graph_nodes) return;
    const std::size_t to = node(name, look);
    const auto is_same = [&](const Graph::Edge& edge) { return edge.from == from && edge.to == to; };
    if (std::ranges::none_of(graph.edges, is_same)) graph.edges.push_back({from, to, std::move(label)});
  };
  const std::size_t task = node(wait.task, "task");
  for (const std::string& object : wait.objects) {
    add_edge(task, object, "object", wait.action);
    if (graph.nodes.size() > most_graph_nodes) return;
    for (const std::string& holder : wait.holders) add_edge(node(object, "object"), holder, "task", "held by");
  }
  if (!wait.objects.empty()) return;
  for (const std::string& holder : wait.holders) add_edge(task, holder, "task", wait.action);
}

}  // namespace

std::string wait_for_graph(const std::vector<StoryWait>& waits) {
  // Waits for objects come first. A parent that only waits for its children is left out, unless it is waited for.
  Graph graph;
  for (const StoryWait& wait : waits) {
    if (!wait.objects.empty() && graph.nodes.size() < most_graph_nodes) add_wait(graph, wait);
  }
  const bool has_objects = !graph.nodes.empty();
  for (const StoryWait& wait : waits) {
    const bool is_drawn = std::ranges::find(graph.nodes, wait.task, &Graph::Node::label) != graph.nodes.end();
    if (wait.objects.empty() && (is_drawn || !has_objects) && graph.nodes.size() < most_graph_nodes) {
      add_wait(graph, wait);
    }
  }
  for (Graph::Edge& edge : graph.edges) {
    std::vector<bool> seen(graph.nodes.size());
    if (leads_to(graph, edge.to, edge.from, seen)) edge.look = "cycle";
  }

  std::vector<std::size_t> order;
  for (std::size_t node = 0; node < graph.nodes.size(); ++node) walk_from(graph, node, order);
  const double count = order.size();
  for (std::size_t at = 0; at < order.size(); ++at) {
    const double angle = std::numbers::pi * (1 + 2 * at / count);
    graph.nodes[order[at]].centre = {std::max(130.0, 32 * count) * std::cos(angle),
                                     std::max(70.0, 17 * count) * std::sin(angle)};
  }
  return draw(graph, "Who waits for what");
}

}  // namespace twinrun::reports
