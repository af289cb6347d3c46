#include "state_graph.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

namespace twinrun::oracle {
namespace {

struct Snapshot {
  State state;
  std::vector<TaskId> live;  ///< In canonical order, so equal fingerprints mean equal lists of moves.
  std::size_t known = 0;     ///< How many of the state's tasks `live` has taken in.

  void update_live() {
    for (; known < state.tasks.size(); ++known) live.push_back(known);
    std::erase_if(live, [this](TaskId id) { return state.task(id).ended; });
  }
};

/// Goes from one stored state to the next, applying the reductions.
class Walker {
 public:
  Walker(Machine& machine, bool reduce) : machine_(machine), fingerprinter_(machine.program, false), reduce_(reduce) {}

  void advance(Snapshot& snapshot, const Move& move, trace::Trace* events) {
    // A task may loop over local steps for ever, so a state is stored now and then, and the cycle is found.
    constexpr int longest_run = 32;
    take(snapshot, move, events);
    for (int run = 0; run < longest_run; ++run) {
      const TaskId id = local_task(snapshot);
      if (id == no_index) break;
      scratch_.clear();
      add_steps(machine_.program, snapshot.state, id, scratch_);
      take(snapshot, scratch_.front(), events);
    }
  }

  Fingerprint identify(Snapshot& snapshot) {
    if (reduce_) sort_live(snapshot);
    return fingerprinter_.of(snapshot.state, snapshot.live);
  }

  /// Of the snapshot last identified.
  std::vector<Move> moves(const Snapshot& snapshot) {
    scratch_.clear();
    if (const TaskId id = local_task(snapshot); id != no_index) {
      add_steps(machine_.program, snapshot.state, id, scratch_);
      return scratch_;
    }
    for (std::size_t position = 0; position < snapshot.live.size(); ++position) {
      if (reduce_ && fingerprinter_.repeats_previous(position)) continue;
      add_moves(machine_.program, snapshot.state, snapshot.live[position], scratch_);
    }
    return scratch_;
  }

  [[nodiscard]] std::uint64_t words() const { return fingerprinter_.words(); }
  [[nodiscard]] std::uint64_t work() const { return words() + scanned_ + 4 * machine_.occurred.instructions; }

 private:
  void take(Snapshot& snapshot, const Move& move, trace::Trace* events) {
    if (events != nullptr) {
      machine_.record(snapshot.state, move, *events);
    } else {
      machine_.take(snapshot.state, move);
    }
    if (move.op == Op::spawn || move.op == Op::end) snapshot.update_live();
  }

  TaskId local_task(const Snapshot& snapshot) {
    if (!reduce_) return no_index;
    scanned_ += snapshot.live.size();
    const auto found = std::ranges::find_if(
        snapshot.live, [&](TaskId id) { return stands_before_local_step(machine_.program, snapshot.state, id); });
    return found == snapshot.live.end() ? no_index : *found;
  }

  /// Ties keep their order, which is what makes the order of a successor follow from the fingerprint.
  void sort_live(Snapshot& snapshot) {
    keys_.clear();
    for (const TaskId id : snapshot.live)
      keys_.emplace_back(fingerprinter_.shape(snapshot.state.task(id)), keys_.size(), id);
    std::ranges::sort(keys_);
    std::ranges::transform(keys_, snapshot.live.begin(), [](const auto& key) { return std::get<2>(key); });
  }

  Machine& machine_;
  Fingerprinter fingerprinter_;
  bool reduce_;
  std::uint64_t scanned_ = 0;
  std::vector<Move> scratch_;
  std::vector<std::tuple<std::uint64_t, std::uint32_t, TaskId>> keys_;
};

Move with_result(Move move, std::int64_t result) {
  if (move.op == Op::choose) move.choice = result;
  return move;
}

/// Depth first, so that few snapshots are held and a search that is cut short has still seen some ends.
class GraphSearch {
  struct Pending {
    Snapshot snapshot;
    std::vector<Move> moves;
    NodeId node = 0;
    std::uint64_t bytes = 0;  ///< At most: it shares most of them with its siblings.
  };

 public:
  GraphSearch(Machine& machine, Exploration how) : machine_(machine), how_(how), walker_(machine, how.reduce) {}

  StateGraph run(const State& first) && {
    Snapshot snapshot{first};
    snapshot.update_live();
    visit(std::move(snapshot));
    while (!pending_.empty() && graph_.exhausted == nullptr && !(how_.until_first_end && found_end_)) {
      Pending next = std::move(pending_.back());
      pending_.pop_back();
      pending_bytes_ -= next.bytes;
      const std::size_t older = pending_.size();
      expand(next);
      // Always following the same task could count for ever, while a step of another would end the scenario.
      if (const std::size_t added = pending_.size() - older; added > 1) {
        dice_.add(added);
        std::swap(pending_[older + dice_.high % added], pending_.back());
      }
    }
    graph_.bytes = bytes();
    return std::move(graph_);
  }

 private:
  void expand(Pending& from) {
    graph_.nodes[from.node].first_edge = graph_.edges.size();
    for (const Move& move : from.moves) {
      const std::int64_t results = count_choices(from.snapshot.state, move);
      for (std::int64_t result = 0; result < results; ++result) {
        if (!within_budget()) return;
        const bool last = &move == &from.moves.back() && result + 1 == results;
        Snapshot successor = last ? std::move(from.snapshot) : from.snapshot;  // NOLINT(bugprone-use-after-move)
        walker_.advance(successor, with_result(move, result), nullptr);
        graph_.edges.push_back({visit(std::move(successor)), move.op == Op::print ? move.value.index() : no_index});
        ++graph_.nodes[from.node].edge_count;
      }
    }
    graph_.nodes[from.node].kind = StateGraph::Kind::running;
  }

  NodeId visit(Snapshot snapshot) {
    if (snapshot.state.ended())
      return end(snapshot.state.task(0).failed() ? StateGraph::Kind::panic : StateGraph::Kind::pass);
    const std::uint64_t words_before = walker_.words();
    const auto [node, is_new] = table_.insert(walker_.identify(snapshot));
    if (!is_new) return node;
    graph_.nodes.emplace_back();
    std::vector<Move> moves = walker_.moves(snapshot);
    if (moves.empty()) {
      graph_.nodes.back().kind = StateGraph::Kind::deadlock;
      found_end_ = true;
      return node;
    }
    const std::uint64_t size =
        sizeof(Pending) + sizeof(Task) + moves.size() * sizeof(Move) + (walker_.words() - words_before) * sizeof(Value);
    pending_bytes_ += size;
    pending_.push_back({std::move(snapshot), std::move(moves), node, size});
    return node;
  }

  NodeId end(StateGraph::Kind kind) {
    found_end_ = true;
    const auto [node, is_new] = table_.insert({static_cast<std::uint64_t>(kind), 0});
    if (is_new) graph_.nodes.push_back({.kind = kind});
    return node;
  }

  [[nodiscard]] std::uint64_t bytes() const {
    return table_.bytes() + graph_.nodes.capacity() * sizeof(StateGraph::Node) +
           graph_.edges.capacity() * sizeof(StateGraph::Edge) + pending_bytes_ + machine_.names.bytes();
  }

  bool within_budget() {
    const Limits& limits = machine_.program.limits;
    if (limits.on_progress) limits.on_progress();
    const bool numbered = graph_.edges.size() < no_index - 1;
    if (!numbered || graph_.nodes.size() >= limits.states || walker_.work() / words_per_state >= limits.states) {
      graph_.exhausted = &Limits::states;
    }
    if (bytes() > limits.memory) graph_.exhausted = &Limits::memory;
    return graph_.exhausted == nullptr;
  }

  Machine& machine_;
  Exploration how_;
  Walker walker_;
  StateGraph graph_;
  FingerprintTable table_;
  std::vector<Pending> pending_;
  std::uint64_t pending_bytes_ = 0;
  Fingerprint dice_;
  bool found_end_ = false;
};

}  // namespace

StateGraph explore_states(Machine& machine, const State& first, Exploration how) {
  return GraphSearch(machine, how).run(first);
}

trace::Trace trace_along(Machine& machine, std::span<const std::uint32_t> path, Exploration how) {
  Walker walker(machine, how.reduce);
  Snapshot snapshot{machine.start()};
  snapshot.update_live();
  trace::Trace events;
  for (std::int64_t edge : path) {
    walker.identify(snapshot);
    const std::vector<Move> moves = walker.moves(snapshot);
    auto move = moves.begin();
    while (edge >= count_choices(snapshot.state, *move)) edge -= count_choices(snapshot.state, *move++);
    walker.advance(snapshot, with_result(*move, edge), &events);
  }
  return events;
}

}  // namespace twinrun::oracle
