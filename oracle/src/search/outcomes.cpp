// From the graph of states to the outcomes that its paths spell.
#include <algorithm>
#include <numeric>
#include <unordered_set>

#include <twinrun/oracle/outcomes.hpp>

#include "state_graph.hpp"

namespace twinrun::oracle {
namespace {

/// A graph's edges, followed backwards.
class Predecessors {
 public:
  explicit Predecessors(const StateGraph& graph)
      : graph_(graph), starts_(graph.nodes.size() + 1), sources_(graph.edges.size()) {
    for (const StateGraph::Edge& edge : graph.edges) ++starts_[edge.target];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (NodeId node = 0; node < graph.nodes.size(); ++node) {
      for (const StateGraph::Edge& edge : graph.edges_of(node)) sources_[--starts_[edge.target]] = node;
    }
  }

  /// For each node, whether it leads to a goal.
  template <class Goal>
  [[nodiscard]] std::vector<bool> reach(Goal is_goal) const {
    return spread(is_goal, [](NodeId /*node*/) { return true; });
  }

  [[nodiscard]] bool has_cycle() const {
    std::vector<std::uint32_t> unsettled(graph_.nodes.size());
    std::ranges::transform(graph_.nodes, unsettled.begin(), &StateGraph::Node::edge_count);
    const auto has_no_edges = [](const StateGraph::Node& node) { return node.edge_count == 0; };
    return !spread(has_no_edges, [&](NodeId node) { return --unsettled[node] == 0; })[0];
  }

 private:
  template <class Seed, class Admit>
  [[nodiscard]] std::vector<bool> spread(Seed is_seed, Admit admits) const {
    std::vector<bool> marked(graph_.nodes.size());
    std::vector<NodeId> found;
    const auto mark = [&](NodeId node) {
      marked[node] = true;
      found.push_back(node);
    };
    for (NodeId node = 0; node < graph_.nodes.size(); ++node) {
      if (is_seed(graph_.nodes[node])) mark(node);
    }
    while (!found.empty()) {
      const NodeId node = found.back();
      found.pop_back();
      for (std::uint32_t at = starts_[node]; at < starts_[node + 1]; ++at) {
        if (!marked[sources_[at]] && admits(sources_[at])) mark(sources_[at]);
      }
    }
    return marked;
  }

  const StateGraph& graph_;
  std::vector<std::uint32_t> starts_;
  std::vector<NodeId> sources_;
};

Verdict verdict_of(StateGraph::Kind end) {
  if (end == StateGraph::Kind::deadlock) return Verdict::deadlock;
  return end == StateGraph::Kind::pass ? Verdict::pass : Verdict::panic;
}

/// The shortest path that prints `lines` and stops at a goal; or that prints anything, without `lines`.
template <class Goal>
std::vector<std::uint32_t> find_path(const StateGraph& graph, const std::vector<std::uint32_t>* lines, Goal is_goal) {
  struct Reached {
    NodeId node = 0;
    std::uint32_t printed = 0;
    std::uint32_t from = 0;
    std::uint32_t edge = 0;
  };
  const std::size_t wanted = lines != nullptr ? lines->size() : 0;
  std::vector<Reached> queue(1);
  std::unordered_set<std::uint64_t> seen{0};
  std::uint32_t at = 0;
  for (; queue.at(at).printed < wanted || !is_goal(queue[at].node); ++at) {
    const auto edges = graph.edges_of(queue[at].node);
    for (std::uint32_t edge = 0; edge < edges.size(); ++edge) {
      std::uint32_t printed = queue[at].printed;
      if (lines != nullptr && edges[edge].line != no_index) {
        if (printed == wanted || (*lines)[printed] != edges[edge].line) continue;
        ++printed;
      }
      if (seen.insert(std::uint64_t{printed} << 32 | edges[edge].target).second) {
        queue.push_back({edges[edge].target, printed, at, edge});
      }
    }
  }
  std::vector<std::uint32_t> path;
  for (; at != 0; at = queue[at].from) path.push_back(queue[at].edge);
  std::ranges::reverse(path);
  return path;
}

/// Reads the graph as an automaton over printed lines, following each distinct output once.
class OutcomeReader {
  /// The nodes that an output can lead to. All of it but the last line is the start of `lines_`.
  struct Prefix {
    std::size_t length = 0;
    std::uint32_t last_line = 0;
    std::vector<NodeId> nodes;
  };

 public:
  OutcomeReader(Machine& machine, const StateGraph& graph, const OutcomeSearch& search, Outcomes& result)
      : machine_(machine), graph_(graph), search_(search), result_(result), visited_(graph.nodes.size()) {}

  void read() {
    const Predecessors predecessors(graph_);
    result_.finite = graph_.exhausted == nullptr && !predecessors.has_cycle();
    find_livelock(
        predecessors.reach([](const StateGraph::Node& node) { return node.kind != StateGraph::Kind::running; }));
    can_end_ = predecessors.reach([](const StateGraph::Node& node) { return node.is_end(); });
    if (graph_.exhausted != nullptr) give_up(graph_.exhausted);
    list_outputs();
    result_.complete = result_.gave_up.empty();
  }

 private:
  void give_up(Limit limit) {
    if (result_.gave_up.empty()) result_.gave_up = LimitExceeded(limit, search_.limits).what();
  }

  void find_livelock(const std::vector<bool>& may_end) {
    if (std::ranges::find(may_end, false) == may_end.end()) return;
    add({Verdict::livelock, {}}, nullptr, [&](NodeId node) { return !may_end[node]; });
  }

  template <class Goal>
  void add(const trace::Outcome& outcome, const std::vector<std::uint32_t>* lines, Goal is_goal) {
    if (!result_.allowed.insert(outcome).second) return;
    result_.bytes += 2 * sizeof(outcome);
    for (const std::string& line : outcome.output) result_.bytes += sizeof(std::string) + line.size();
    if (!search_.witnesses) return;
    const trace::Trace& witness = result_.witnesses[outcome] =
        trace_along(machine_, find_path(graph_, lines, is_goal), {.reduce = search_.reduce});
    result_.bytes += witness.size() * sizeof(trace::Event);
  }

  void list_outputs() {
    // An output with more lines than there are edges that print has gone round a cycle, and can do so again.
    const auto longest = std::ranges::count_if(graph_.edges, [](const auto& edge) { return edge.line != no_index; });
    constexpr std::size_t enough_examples = 100;
    for (prefixes_.push_back({.nodes = {0}}); !prefixes_.empty();) {
      if (!result_.gave_up.empty() && result_.allowed.size() >= enough_examples) return;
      if (search_.limits.on_progress) search_.limits.on_progress();
      if (result_.bytes > search_.limits.memory) return give_up(&Limits::memory);
      if (work_ / words_per_state > search_.limits.states) return give_up(&Limits::states);
      Prefix prefix = std::move(prefixes_.back());
      prefixes_.pop_back();
      result_.bytes -= prefix.length == 0 ? 0 : sizeof(Prefix) + prefix.nodes.size() * sizeof(NodeId);
      if (std::cmp_less_equal(prefix.length, longest)) {
        follow(prefix);
      } else if (result_.gave_up.empty()) {
        result_.gave_up = "a loop that prints can go round any number of times, so the outputs have no end";
      }
    }
  }

  void follow(Prefix& prefix) {
    lines_.resize(prefix.length);
    if (prefix.length > 0) lines_.back() = prefix.last_line;
    ++round_;
    std::map<std::uint32_t, std::vector<NodeId>> by_line;
    std::set<StateGraph::Kind> ends;
    for (std::vector<NodeId>& nodes = prefix.nodes; !nodes.empty();) {
      const NodeId node = nodes.back();
      nodes.pop_back();
      work_ += 4;
      if (!can_end_[node] || std::exchange(visited_[node], round_) == round_) continue;
      if (graph_.nodes[node].is_end()) ends.insert(graph_.nodes[node].kind);
      for (const StateGraph::Edge& edge : graph_.edges_of(node)) {
        (edge.line == no_index ? nodes : by_line[edge.line]).push_back(edge.target);
      }
    }
    for (const StateGraph::Kind end : ends) {
      trace::Outcome outcome{verdict_of(end), {}};
      for (const std::uint32_t line : lines_) outcome.output.push_back(machine_.names.line(line));
      work_ += words_per_state * (1 + lines_.size() / 4);
      add(outcome, &lines_, [&](NodeId node) { return graph_.nodes[node].kind == end; });
    }
    for (auto& [line, nodes] : by_line) {
      work_ += words_per_state / 4;
      result_.bytes += sizeof(Prefix) + nodes.size() * sizeof(NodeId);
      prefixes_.push_back({prefix.length + 1, line, std::move(nodes)});
    }
  }

  Machine& machine_;
  const StateGraph& graph_;
  const OutcomeSearch& search_;
  Outcomes& result_;
  std::vector<bool> can_end_;
  std::vector<std::uint64_t> visited_;  ///< The last round in which each node was.
  std::uint64_t round_ = 0;
  std::uint64_t work_ = 0;
  std::vector<Prefix> prefixes_;
  std::vector<std::uint32_t> lines_;
};

}  // namespace

Outcomes outcomes(const Scenario& scenario, const OutcomeSearch& search) {
  const CompiledScenario program = compile(scenario, search.limits);
  Machine machine(program);
  const StateGraph graph = explore_states(machine, machine.start(), {.reduce = search.reduce});
  Outcomes result{.cancellation = machine.occurred.cancellation,
                  .failing_task = machine.occurred.failing_task,
                  .timers = machine.occurred.timers,
                  .states = graph.nodes.size()};
  OutcomeReader(machine, graph, search, result).read();
  result.bytes += graph.bytes;
  return result;
}

}  // namespace twinrun::oracle
