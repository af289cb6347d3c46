// The page's drawings, each an <svg> element that takes its colours from the style sheet.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <twinrun/reports/results.hpp>

#include "../story.hpp"

namespace twinrun::reports {

/// A column for each task, with time running down. `extra` goes inside the element.
std::string swim_lanes(const Story& story, std::string_view extra = "");
std::string wait_for_graph(const std::vector<StoryWait>& waits);
std::string state_machine(const Transitions& transitions);

/// Of one character of the drawings' monospaced font.
inline constexpr double glyph_width = 7.3;

struct Point {
  double x = 0;
  double y = 0;
};

struct Graph {
  struct Node {
    std::string label;
    std::string_view look;  ///< A CSS class.
    Point centre;
  };
  struct Edge {
    std::size_t from = 0;
    std::size_t to = 0;
    std::string label;
    std::string_view look;
  };
  std::vector<Node> nodes;
  std::vector<Edge> edges;

  /// The index of the node, which is added if it is new.
  std::size_t node(const std::string& label, std::string_view look);
};
std::string draw(const Graph& graph, std::string_view title);

/// A triangle whose tip is at `tip`, and which points away from `from`.
std::string arrowhead(Point from, Point tip);

}  // namespace twinrun::reports
