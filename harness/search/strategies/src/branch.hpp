// The path from the root of the tree of schedules to where the exhaustive search stands.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <twinrun/seeded/strategy.hpp>

namespace twinrun::strategies {

/// Something that takes steps one after another. A task is several: itself, its giving up, and each of its timers.
struct StepSource {
  static constexpr std::uint32_t itself = 0;
  static constexpr std::uint32_t giving_up = 1;
  static constexpr std::uint32_t first_timer = 2;

  detail::TaskIndex task;
  std::uint32_t role;

  static StepSource of(const detail::Step& step) {
    if (step.op == trace::Op::timer) return {step.task, first_timer + step.timer};
    return {step.task, step.op == trace::Op::give_up ? giving_up : itself};
  }
  bool is_timer() const { return role >= first_timer; }
  bool operator==(const StepSource&) const = default;
};

struct Effect {
  std::vector<detail::Footprint::Touch> touches;
  bool global = false;

  void add(detail::Footprint::Touch touch) {
    const auto found = std::ranges::find(touches, touch.object, &detail::Footprint::Touch::object);
    if (found == touches.end()) {
      touches.push_back(touch);
    } else {
      found->writes |= touch.writes;
    }
  }

  bool conflicts_with(const Effect& other) const {
    if (global || other.global) return true;
    for (const auto& ours : touches) {
      for (const auto& theirs : other.touches) {
        if (ours.object == theirs.object && (ours.writes || theirs.writes)) return true;
      }
    }
    return false;
  }
};

inline constexpr std::uint32_t no_node = UINT32_MAX;

/// One of the steps that were enabled at a node.
struct Edge {
  enum class State : std::uint8_t {
    unneeded,
    wanted,
    asleep,  ///< Every run that starts with it from here has been covered, here or at an earlier node.
  };

  StepSource actor;
  trace::Op op;
  std::uint32_t enabled_by;  ///< The node since whose step it has been enabled.
  State state = State::unneeded;
  Effect effect{};  ///< If it is asleep or being taken: all that it did, whatever was decided inside it.
};

struct BranchPoint {
  struct Decision {
    std::size_t taken;
    std::size_t options;
  };

  std::vector<Edge> edges;  ///< In the order of `World::enabled`.
  std::size_t taken = 0;
  std::vector<Decision> decisions;
  unsigned preemptions = 0;   ///< Before this node's step.
  std::uint64_t objects = 0;  ///< A hash of which object had which index, when the edges' effects were noted.

  // What the step did in the latest run.
  Effect effect;
  std::vector<detail::TaskIndex> started;
  std::uint32_t scope_depth = 0;
  detail::ObjectIndex needs_mutex = detail::no_index;  ///< Of a step that is held back while that mutex is held.

  const Edge& step() const { return edges[taken]; }

  Edge* find(StepSource actor) {
    const auto found = std::ranges::find(edges, actor, &Edge::actor);
    return found == edges.end() ? nullptr : &*found;
  }
};

inline void want(Edge& edge) {
  if (edge.state == Edge::State::unneeded) edge.state = Edge::State::wanted;
}

}  // namespace twinrun::strategies
