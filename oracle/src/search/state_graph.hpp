// The states that an execution can reach. Output is no part of a state: it labels the edges.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "fingerprint.hpp"

namespace twinrun::oracle {

/// An index in `StateGraph::nodes`. The first state is 0.
using NodeId = std::uint32_t;

struct StateGraph {
  /// `open`: the search stopped before it had followed all of the state's moves.
  enum class Kind : std::uint8_t { open, running, pass, panic, deadlock };

  struct Node {
    std::uint32_t first_edge = 0;
    std::uint32_t edge_count = 0;
    Kind kind = Kind::open;
    [[nodiscard]] bool is_end() const { return kind >= Kind::pass; }
  };

  struct Edge {
    NodeId target = 0;
    std::uint32_t line = no_index;  ///< What it prints, in `Names`.
  };

  [[nodiscard]] std::span<const Edge> edges_of(NodeId node) const {
    return std::span(edges).subspan(nodes[node].first_edge, nodes[node].edge_count);
  }

  std::vector<Node> nodes;
  std::vector<Edge> edges;
  Limit exhausted = nullptr;  ///< The budget that ran out, if one did.
  std::uint64_t bytes = 0;
};

struct Exploration {
  bool reduce = true;
  bool until_first_end = false;
};

StateGraph explore_states(Machine& machine, const State& first, Exploration how);

/// The trace along a path from the start of the scenario. The path gives each edge by its place among its node's.
trace::Trace trace_along(Machine& machine, std::span<const std::uint32_t> path, Exploration how);

/// So that large states do not make a search slow, each state of the budget also stands for this much work.
inline constexpr std::uint64_t words_per_state = 200;

}  // namespace twinrun::oracle
