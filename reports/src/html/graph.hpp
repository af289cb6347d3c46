// Boxes joined by arrows. A drawing is never scaled, so each layout keeps within the width of a phone.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "pictures.hpp"

namespace twinrun::reports {

struct Graph {
  struct Node {
    std::string label;
    std::string_view look;  ///< A CSS class.
    Point corner;           ///< The upper left one.
    double width = 0;
    double height = 0;
  };
  struct Edge {
    std::size_t from = 0;
    std::size_t to = 0;
    std::string label;
    std::string_view look;
    std::vector<Point> route;    ///< From the rim of one node to the rim of the other.
    std::optional<Point> place;  ///< Of the label's middle. Nothing if another edge's label serves for both.
  };
  std::vector<Node> nodes;
  std::vector<Edge> edges;
};

/// Just large enough for its label, which may take several lines.
Graph::Node node_for(std::string label, std::string_view look);

/// Puts the nodes under each other, in their order. An edge to the next node goes straight down, and any other runs
/// beside the column, so that no edge passes behind a node. All edges that leave one node must have one label.
void lay_out_in_column(Graph& graph);

std::string draw(const Graph& graph, std::string_view title);

}  // namespace twinrun::reports
