// Lists the candidate executions of a litmus program, for the axioms to judge.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <map>

#include <twinrun/oracle/litmus.hpp>

#include "axioms.hpp"

namespace twinrun::oracle {
namespace axiomatic {
namespace {

using Kind = LitmusOperation::Kind;

/// Decides one location after another: which of its accesses write, then mo, then rf. The plain locations come last,
/// since their guards depend on what the atomic reads gave.
class Enumeration {
 public:
  Enumeration(const Litmus& litmus, LitmusModel model) : model_(model), final_values_(litmus.atomic_locations()) {
    for (const auto& thread : litmus.threads) add_thread(thread);
    for (const EventSet accesses : accesses_) program_.same_location.add(accesses, accesses);
  }

  LitmusOutcomes run() {
    decide_location(program_, 0);
    LitmusOutcomes result{.race = race_};
    for (const auto& [values, without_race] : found_) {
      const std::string line = fmt::to_string(fmt::join(values, " "));
      result.allowed.insert(line);
      if (without_race) result.without_race.insert(line);
    }
    return result;
  }

 private:
  static constexpr int locations = 2 * Litmus::max_locations;

  struct WrittenValue {
    EventSet event = 0;  ///< Empty for the initial write.
    int value = 0;
  };

  void add_thread(const std::vector<LitmusOperation>& thread) {
    EventSet earlier = 0;
    int latest_atomic_read = 0;
    for (const LitmusOperation& operation : thread) {
      const int event = static_cast<int>(operations_.size());
      operations_.push_back(operation);
      program_.sb.add(earlier, only(event));
      earlier |= only(event);
      guarded_by_[event] = latest_atomic_read;
      if (operation.is_plain()) {
        program_.plain |= only(event);
        accesses_[Litmus::max_locations + operation.location] |= only(event);
      } else if (operation.is_atomic_access()) {
        accesses_[operation.location] |= only(event);
        if (operation.reads()) latest_atomic_read = event;
      } else {
        program_.fences |= only(event);
        give_order(program_, event, operation.order);
      }
    }
  }

  static void give_order(ExecutionGraph& graph, int event, MemoryOrder order) {
    if (order == MemoryOrder::relaxed) return;
    if (order != MemoryOrder::release) graph.acquiring |= only(event);
    if (order != MemoryOrder::acquire) graph.releasing |= only(event);
    if (order == MemoryOrder::seq_cst) graph.seq_cst |= only(event);
  }

  void decide_location(const ExecutionGraph& graph, int location) {
    while (location < locations && accesses_[location] == 0) ++location;
    if (location == locations) {
      judge(graph);
    } else {
      choose_writers(graph, location, accesses_[location]);
    }
  }

  void choose_writers(ExecutionGraph graph, int location, EventSet undecided) {
    if (undecided == 0) {
      choose_mo(graph, location, graph.writes & accesses_[location], {});
      return;
    }
    const int event = std::countr_zero(undecided);
    const LitmusOperation& operation = operations_[event];
    undecided &= ~only(event);
    if (operation.guard && *operation.guard != read_[guarded_by_[event]]) {
      read_[event] = Litmus::skipped;
      choose_writers(graph, location, undecided);
      return;
    }
    if (operation.reads()) graph.reads |= only(event);
    if (operation.kind == Kind::compare_exchange) {
      ExecutionGraph failed = graph;
      give_order(failed, event, operation.failure_order);
      choose_writers(failed, location, undecided);
    }
    if (operation.may_write()) graph.writes |= only(event);
    if (!operation.is_plain()) give_order(graph, event, operation.order);
    choose_writers(graph, location, undecided);
  }

  void choose_mo(const ExecutionGraph& graph, int location, EventSet unplaced, WrittenValue last) {
    if (unplaced == 0) {
      if (location < std::ssize(final_values_)) final_values_[location] = last.value;
      choose_rf(graph, location, graph.reads & ~graph.writes & accesses_[location]);
      return;
    }
    // Coherence would reject any order that goes against sb.
    EventSet ready = unplaced;
    for_each_event(unplaced, [&](int write) { ready &= ~graph.sb.after(write); });
    for_each_event(ready, [&](int write) {
      const LitmusOperation& operation = operations_[write];
      if (operation.kind == Kind::compare_exchange && last.value != operation.expected) return;
      const EventSet later = unplaced & ~only(write);
      ExecutionGraph next = graph;
      next.mo.add(only(write), later);
      if (operation.reads()) add_read(next, write, last, later);  // This is the axiom of atomicity.
      written_[write] = operation.value + (operation.kind == Kind::fetch_add ? last.value : 0);
      choose_mo(next, location, later, {only(write), written_[write]});
    });
  }

  void choose_rf(const ExecutionGraph& graph, int location, EventSet undecided) {
    if (!is_coherent_by_location(graph)) return;
    if (undecided == 0) {
      decide_location(graph, location + 1);
      return;
    }
    const int event = std::countr_zero(undecided);
    const LitmusOperation& operation = operations_[event];
    const auto read_from = [&](WrittenValue source, EventSet replacements) {
      if (operation.kind == Kind::compare_exchange && source.value == operation.expected) return;
      ExecutionGraph next = graph;
      add_read(next, event, source, replacements);
      choose_rf(next, location, undecided & ~only(event));
    };
    const EventSet writes = graph.writes & accesses_[location];
    read_from({}, writes);
    for_each_event(writes, [&](int write) { read_from({only(write), written_[write]}, graph.mo.after(write)); });
  }

  void add_read(ExecutionGraph& graph, int event, WrittenValue source, EventSet replacements) {
    graph.rf.add(source.event, only(event));
    graph.rb.add(only(event), replacements);
    read_[event] = source.value;
  }

  void judge(const ExecutionGraph& graph) {
    const Relation hb = happens_before(graph);
    if (!is_consistent(graph, hb, model_)) return;
    std::vector<int> values;
    for (std::size_t event = 0; event < operations_.size(); ++event) {
      if (operations_[event].reads()) values.push_back(read_[event]);
    }
    values.insert(values.end(), final_values_.begin(), final_values_.end());
    const bool race = has_race(graph, hb);
    race_ |= race;
    found_[values] |= !race;
  }

  LitmusModel model_;
  std::vector<LitmusOperation> operations_;
  ExecutionGraph program_;                      ///< What all executions have in common.
  std::array<EventSet, locations> accesses_{};  ///< Atomic locations first.
  std::array<int, Litmus::max_operations> guarded_by_{};

  // The values in the candidate at hand. Each choice overwrites those that it decides.
  std::array<int, Litmus::max_operations> read_{};
  std::array<int, Litmus::max_operations> written_{};
  std::vector<int> final_values_;

  std::map<std::vector<int>, bool> found_;  ///< Each outcome, and whether an execution without a race has it.
  bool race_ = false;
};

}  // namespace
}  // namespace axiomatic

LitmusOutcomes outcomes_of(const Litmus& litmus, LitmusModel model) {
  validate(litmus);
  return axiomatic::Enumeration(litmus, model).run();
}

}  // namespace twinrun::oracle
