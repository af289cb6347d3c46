// `ready` is a bar at the top and `running` one at the bottom. Every other state lies on a way from the second back to
// the first, so each edge is a vertical line, and none crosses another.
#include <fmt/format.h>

#include "../text.hpp"
#include "graph.hpp"

namespace twinrun::reports {
namespace {

constexpr double bar_width = 330;

struct StateSpot {
  std::string_view name;
  double x = 0;  ///< Of its middle.
  double y = 0;  ///< Of its top.
};
constexpr auto state_spots = std::to_array<StateSpot>({{"ready", bar_width / 2, 0},
                                                       {"running", bar_width / 2, 270},
                                                       {"idle", 30, 90},
                                                       {"dead", 30, 180},
                                                       {"waiting", 180, 90},
                                                       {"suspended", 234, 135},
                                                       {"migrating", 286, 180}});

struct TransitionSpot {
  std::string_view from;
  std::string_view to;
  double x = 0;
  double label_y = 0;  ///< Neighbours differ in it, so that long counts do not meet.
};
constexpr auto transition_spots = std::to_array<TransitionSpot>({{"running", "dead", 30, 244},
                                                                 {"dead", "idle", 30, 152},
                                                                 {"idle", "ready", 30, 62},
                                                                 {"ready", "running", 82, 134},
                                                                 {"running", "ready", 130, 170},
                                                                 {"running", "waiting", 180, 244},
                                                                 {"waiting", "ready", 180, 62},
                                                                 {"running", "suspended", 234, 222},
                                                                 {"suspended", "ready", 234, 84},
                                                                 {"running", "migrating", 286, 244},
                                                                 {"migrating", "ready", 286, 62}});

Graph::Node state_node(const StateSpot& spot) {
  Graph::Node node = node_for(std::string(spot.name), "task");
  if (spot.x == bar_width / 2) node.width = bar_width;
  node.corner = {spot.x - node.width / 2, spot.y};
  return node;
}

Graph::Edge transition_edge(const Graph& graph, const TransitionSpot& spot, std::uint64_t count) {
  const std::size_t from = std::ranges::find(state_spots, spot.from, &StateSpot::name) - state_spots.begin();
  const std::size_t to = std::ranges::find(state_spots, spot.to, &StateSpot::name) - state_spots.begin();
  const auto rim = [&](std::size_t node, std::size_t facing) {
    const Graph::Node& box = graph.nodes[node];
    return Point{spot.x, box.corner.y + (graph.nodes[facing].corner.y > box.corner.y ? box.height : 0)};
  };
  return {.from = from,
          .to = to,
          .label = count == 0 ? "never" : grouped(count),
          .look = count == 0 ? "unused" : "",
          .route = {rim(from, to), rim(to, from)},
          .place = Point{spot.x, spot.label_y}};
}

}  // namespace

std::string state_machine(const Transitions& transitions) {
  Graph graph;
  for (const StateSpot& spot : state_spots) graph.nodes.push_back(state_node(spot));
  std::string others;
  for (const StateTransition& taken : transitions) {
    const auto spot = std::ranges::find_if(transition_spots, [&](const TransitionSpot& known) {
      return known.from == taken.from && known.to == taken.to;
    });
    if (spot != transition_spots.end()) {
      graph.edges.push_back(transition_edge(graph, *spot, taken.count));
    } else {
      others += fmt::format(R"(<p class="note">Not drawn: {} → {}, taken {}.</p>)", markup(taken.from),
                            markup(taken.to), counted(taken.count, "time"));
    }
  }
  return draw(graph, "Task states and how often each transition was taken") + others;
}

}  // namespace twinrun::reports
