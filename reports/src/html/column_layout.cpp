#include <map>
#include <tuple>

#include "../text.hpp"
#include "graph.hpp"

namespace twinrun::reports {
namespace {

constexpr double gap_between_nodes = 26;
constexpr double gap_between_tracks = 9;
constexpr double side_exit = 16;  ///< From a node's left, to where an edge leaves it for the side.
constexpr double straight_exit = 28;

/// Edges that share a line beside the column. They have one start or one end, so the line is not ambiguous.
struct Bundle {
  std::vector<Graph::Edge*> edges;
  std::size_t first = SIZE_MAX;  ///< The rows that it spans.
  std::size_t last = 0;
};

bool goes_straight(const Graph::Edge& edge) { return edge.to == edge.from + 1; }

/// The shortest first, since those get the tracks nearest to the column.
std::vector<Bundle> bundles_of(Graph& graph) {
  std::vector<std::size_t> leaving(graph.nodes.size());
  std::vector<std::size_t> arriving(graph.nodes.size());
  for (const Graph::Edge& edge : graph.edges) {
    if (goes_straight(edge)) continue;
    ++leaving[edge.from];
    ++arriving[edge.to];
  }
  std::map<std::tuple<bool, std::size_t, std::string_view>, Bundle> by_shared_node;
  for (Graph::Edge& edge : graph.edges) {
    if (goes_straight(edge)) continue;
    const bool fans_out = leaving[edge.from] > arriving[edge.to];
    Bundle& bundle = by_shared_node[{fans_out, fans_out ? edge.from : edge.to, edge.look}];
    bundle.edges.push_back(&edge);
    bundle.first = std::min({bundle.first, edge.from, edge.to});
    bundle.last = std::max({bundle.last, edge.from, edge.to});
  }
  std::vector<Bundle> bundles;
  for (auto& [shared, bundle] : by_shared_node) bundles.push_back(std::move(bundle));
  std::ranges::sort(bundles, {}, [](const Bundle& one) { return std::pair(one.last - one.first, one.edges.front()); });
  return bundles;
}

void route_beside_column(Graph& graph) {
  std::vector<std::vector<bool>> tracks;  // For each, the rows in which it is taken.
  for (const Bundle& bundle : bundles_of(graph)) {
    const auto is_free = [&](const std::vector<bool>& taken) {
      return std::count(taken.begin() + bundle.first, taken.begin() + bundle.last + 1, true) == 0;
    };
    const std::size_t track = std::ranges::find_if(tracks, is_free) - tracks.begin();
    if (track == tracks.size()) tracks.emplace_back(graph.nodes.size());
    std::fill(tracks[track].begin() + bundle.first, tracks[track].begin() + bundle.last + 1, true);

    const double x = -gap_between_tracks * (track + 2);
    for (Graph::Edge* edge : bundle.edges) {
      const double bottom = graph.nodes[edge->from].corner.y + graph.nodes[edge->from].height;
      const double turn = bottom + gap_between_nodes / 2;
      const double entry = graph.nodes[edge->to].corner.y + graph.nodes[edge->to].height / 2;
      edge->route = {{side_exit, bottom}, {side_exit, turn}, {x, turn}, {x, entry}, {0, entry}};
    }
  }
}

}  // namespace

void lay_out_in_column(Graph& graph) {
  for (double y = 0; Graph::Node & node : graph.nodes) {
    node.corner = {0, y};
    y += node.height + gap_between_nodes;
  }
  std::vector<bool> is_labelled(graph.nodes.size());
  for (Graph::Edge& edge : graph.edges) {
    const double bottom = graph.nodes[edge.from].corner.y + graph.nodes[edge.from].height;
    if (goes_straight(edge)) edge.route = {{straight_exit, bottom}, {straight_exit, bottom + gap_between_nodes}};
    if (is_labelled[edge.from]) continue;
    is_labelled[edge.from] = true;
    edge.place = Point{straight_exit + 8 + width_of(edge.label) * glyph_width / 2, bottom + gap_between_nodes / 2 - 1};
  }
  route_beside_column(graph);
}

}  // namespace twinrun::reports
