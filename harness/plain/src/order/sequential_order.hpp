// The sequentially consistent operations of an execution must fall into one order, but that need not be the order in
// which they were executed. This keeps the first events of a run as a graph, and says whether such an order exists. It
// is the acyclicity of `psc` in RC11 (Lahav and others, PLDI 2017).
#pragma once

#include <boost/container/static_vector.hpp>

#include <cstddef>
#include <cstdint>

#include "thread_clock.hpp"

namespace twinrun::plain {

/// A store's place in the modification order of its location. There is room between any two for a later store.
__extension__ using Rank = unsigned __int128;

class SequentialOrder {
 public:
  struct Event {
    TaskIndex thread;
    Epoch epoch;
    bool sequential;
    bool releases;                   ///< Then its thread's next event is in a later epoch.
    const void* location = nullptr;  ///< Null for a fence.
    bool writes = false;
    Rank rank = 0;  ///< Of the store that it makes, or else of the one that it reads.
  };

  /// Each relation is one word for each event.
  static constexpr std::size_t capacity = 64;
  bool is_full() const { return nodes_.size() == capacity; }

  /// The clocks are those of its thread before and after the event has acquired what it does.
  void add(const Event& event, const VectorClock& before, const VectorClock& after);
  void remove_latest() { nodes_.pop_back(); }
  bool exists() const;

 private:
  using Set = std::uint64_t;
  /// An event, with those that come before it in each relation.
  struct Node {
    Event event;
    Set happen_before = 0;
    Set strongly_before = 0;
  };

  boost::container::static_vector<Node, capacity> nodes_;
};

}  // namespace twinrun::plain
