#include "graph.hpp"

#include <fmt/format.h>

#include "../text.hpp"

namespace twinrun::reports {
namespace {

constexpr std::size_t widest_node_line = 32;
constexpr std::size_t most_node_lines = 4;
constexpr double node_line_height = 15;

/// A label is broken after a space or a punctuation mark, if the line has one in its second half.
std::vector<std::string> lines_of_label(const std::string& label) {
  std::vector<std::string> lines;
  std::string rest = abridged(label, most_node_lines * widest_node_line);
  while (width_of(rest) > widest_node_line) {
    std::size_t end = clipped(rest, widest_node_line).size() - std::string_view("…").size();
    if (const std::size_t mark = rest.find_last_of(" _-./:", end); mark < end && mark > end / 2) end = mark + 1;
    lines.push_back(rest.substr(0, end));
    rest.erase(0, end);
  }
  lines.push_back(std::move(rest));
  return lines;
}

std::string drawn_node(const Graph::Node& node) {
  const auto [x, y] = node.corner;
  std::string text;
  for (double baseline = y + 2; const std::string& line : lines_of_label(node.label)) {
    baseline += node_line_height;
    text += fmt::format(R"(<text x="{:.0f}" y="{:.0f}">{}</text>)", x + node.width / 2, baseline, markup_escaped(line));
  }
  return fmt::format(
      R"(<g class="node {}"><title>{}</title><rect x="{:.0f}" y="{:.0f}" width="{:.0f}" height="{:.0f}"/>{}</g>)",
      node.look, markup_escaped(node.label), x, y, node.width, node.height, text);
}

std::string drawn_edge(const Graph::Edge& edge) {
  std::string label;
  if (edge.place) {
    const auto [x, y] = *edge.place;  // The rectangle breaks a line that would run through the label.
    label = fmt::format(
        R"(<rect x="{:.0f}" y="{:.0f}" width="4" height="16"/><text class="tag" x="{:.0f}" y="{:.0f}">{}</text>)",
        x - 2, y - 8, x, y + 4, markup_escaped(edge.label));
  }
  return fmt::format(R"(<g class="edge {}">{}{}</g>)", edge.look, arrow_along(edge.route), label);
}

}  // namespace

Graph::Node node_for(std::string label, std::string_view look) {
  const std::vector<std::string> lines = lines_of_label(label);
  const std::size_t letters = width_of(std::ranges::max(lines, {}, width_of));
  return {.label = std::move(label),
          .look = look,
          .width = std::max(56.0, letters * glyph_width + 20),
          .height = lines.size() * node_line_height + 11};
}

std::string draw(const Graph& graph, std::string_view title) {
  Point least;
  Point most;
  const auto include = [&](double x, double y) {
    least = {std::min(least.x, x - 3), std::min(least.y, y - 3)};
    most = {std::max(most.x, x + 3), std::max(most.y, y + 3)};
  };
  std::string shapes;
  for (const Graph::Edge& edge : graph.edges) {
    shapes += drawn_edge(edge);
    for (const Point& point : edge.route) include(point.x, point.y);
    if (!edge.place) continue;
    const double half = width_of(edge.label) * glyph_width / 2;
    for (const double side : {-half, half}) include(edge.place->x + side, edge.place->y + 6);
  }
  for (const Graph::Node& node : graph.nodes) {
    shapes += drawn_node(node);
    include(node.corner.x, node.corner.y);
    include(node.corner.x + node.width, node.corner.y + node.height);
  }
  return fmt::format(R"(<svg class="graph" role="img" aria-label="{0}" viewBox="{1:.0f} {2:.0f} {3:.0f} {4:.0f}" )"
                     R"(width="{3:.0f}" height="{4:.0f}">{5}</svg>)",
                     title, least.x, least.y, most.x - least.x, most.y - least.y, shapes);
}

}  // namespace twinrun::reports
