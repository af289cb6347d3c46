#include <fmt/format.h>

#include <cmath>

#include "../text.hpp"
#include "pictures.hpp"

namespace twinrun::reports {
namespace {

constexpr double node_height = 30;

double node_width(const Graph::Node& node) { return std::max(56.0, width_of(node.label) * glyph_width + 24); }

/// Where a line from the node's centre to `toward` leaves its box, with a little air.
Point rim_of(const Graph::Node& node, Point toward) {
  const double dx = toward.x - node.centre.x;
  const double dy = toward.y - node.centre.y;
  const double scale = std::max({std::abs(dx) / (node_width(node) / 2 + 3), std::abs(dy) / (node_height / 2 + 3), 1.0});
  return {node.centre.x + dx / scale, node.centre.y + dy / scale};
}

struct DrawnEdge {
  std::string line;
  std::string label;
};

/// Two edges that join the same nodes each bend to their own left.
DrawnEdge drawn_edge(const Graph& graph, const Graph::Edge& edge) {
  const Graph::Node& from = graph.nodes[edge.from];
  const Graph::Node& to = graph.nodes[edge.to];
  const bool is_paired = std::ranges::any_of(
      graph.edges, [&](const Graph::Edge& other) { return other.from == edge.to && other.to == edge.from; });
  const double dx = to.centre.x - from.centre.x;
  const double dy = to.centre.y - from.centre.y;
  const double bend = is_paired ? 44 / std::max(std::hypot(dx, dy), 1.0) : 0;
  Point control{from.centre.x + dx / 2 + dy * bend, from.centre.y + dy / 2 - dx * bend};
  Point start = rim_of(from, control);
  Point tip = rim_of(to, control);
  if (edge.from == edge.to) {
    control.y -= 70;
    start = {from.centre.x - 16, from.centre.y - node_height / 2};
    tip = {from.centre.x + 16, start.y};
  }
  const Point middle{(start.x + 2 * control.x + tip.x) / 4, (start.y + 2 * control.y + tip.y) / 4};
  return {fmt::format(R"(<g class="edge {}"><path d="M{:.0f} {:.0f}Q{:.0f} {:.0f} {:.0f} {:.0f}"/>{}</g>)", edge.look,
                      start.x, start.y, control.x, control.y, tip.x, tip.y, arrowhead(control, tip)),
          fmt::format(R"(<text class="tag {}" x="{:.0f}" y="{:.0f}">{}</text>)", edge.look, middle.x, middle.y + 4,
                      markup_escaped(edge.label))};
}

}  // namespace

std::size_t Graph::node(const std::string& label, std::string_view look) {
  const auto found =
      std::ranges::find_if(nodes, [&](const Node& one) { return one.label == label && one.look == look; });
  if (found != nodes.end()) return found - nodes.begin();
  nodes.push_back({label, look});
  return nodes.size() - 1;
}

std::string arrowhead(Point from, Point tip) {
  const double length = std::max(std::hypot(tip.x - from.x, tip.y - from.y), 1.0);
  const double dx = (tip.x - from.x) / length;
  const double dy = (tip.y - from.y) / length;
  return fmt::format(R"(<polygon points="{:.1f},{:.1f} {:.1f},{:.1f} {:.1f},{:.1f}"/>)", tip.x, tip.y,
                     tip.x - 8 * dx + 4 * dy, tip.y - 8 * dy - 4 * dx, tip.x - 8 * dx - 4 * dy,
                     tip.y - 8 * dy + 4 * dx);
}

std::string draw(const Graph& graph, std::string_view title) {
  if (graph.nodes.empty()) return "";
  std::string lines;
  std::string labels;
  for (const Graph::Edge& edge : graph.edges) {
    const DrawnEdge drawn = drawn_edge(graph, edge);
    lines += drawn.line;
    labels += drawn.label;
  }
  Point least = graph.nodes.front().centre;
  Point most = least;
  for (const Graph::Node& node : graph.nodes) {
    const auto [x, y] = node.centre;
    const double half = node_width(node) / 2;
    lines += fmt::format(R"(<g class="node {}"><rect x="{:.0f}" y="{:.0f}" width="{:.0f}" height="{}"/>)"
                         R"(<text x="{:.0f}" y="{:.0f}">{}</text></g>)",
                         node.look, x - half, y - node_height / 2, 2 * half, node_height, x, y + 4,
                         markup_escaped(node.label));
    least = {std::min(least.x, x - half - 12), std::min(least.y, y - 24)};
    most = {std::max(most.x, x + half + 12), std::max(most.y, y + 24)};
  }
  for (const Graph::Edge& edge : graph.edges) {
    if (edge.from == edge.to) least.y = std::min(least.y, graph.nodes[edge.from].centre.y - 56);
  }
  return fmt::format(R"(<svg class="graph" role="img" aria-label="{0}" viewBox="{1:.0f} {2:.0f} {3:.0f} {4:.0f}" )"
                     R"(width="{3:.0f}">{5}{6}</svg>)",
                     title, least.x, least.y, most.x - least.x, most.y - least.y, lines, labels);
}

}  // namespace twinrun::reports
