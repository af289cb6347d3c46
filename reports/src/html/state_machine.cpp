#include "../text.hpp"
#include "pictures.hpp"

namespace twinrun::reports {

std::string state_machine(const Transitions& transitions) {
  // `ready` and `running` have most of the edges, so the other states stand between them, where no two edges cross.
  Graph graph{.nodes = {{"idle", "task", {0, 0}},
                        {"ready", "task", {150, 0}},
                        {"running", "task", {570, 0}},
                        {"dead", "task", {720, 0}},
                        {"waiting", "task", {360, -90}},
                        {"suspended", "task", {360, 90}},
                        {"migrating", "task", {360, 190}}}};
  for (const StateTransition& edge : transitions) {
    const std::size_t from = graph.node(printable(edge.from), "task");
    const std::size_t to = graph.node(printable(edge.to), "task");
    graph.edges.push_back({from, to, edge.count == 0 ? "never" : grouped(edge.count), edge.count == 0 ? "unused" : ""});
  }
  return draw(graph, "Task states and how often each transition was taken");
}

}  // namespace twinrun::reports
