#include "sequential_order.hpp"

#include <array>
#include <bit>
#include <tuple>

namespace twinrun::plain {
namespace {

using Relation = std::array<std::uint64_t, SequentialOrder::capacity>;

constexpr std::uint64_t only(std::size_t event) { return std::uint64_t{1} << event; }

/// The events that `relation` puts before any of `events`.
std::uint64_t before_any(const Relation& relation, std::uint64_t events) {
  std::uint64_t found = 0;
  for (; events != 0; events &= events - 1) found |= relation[std::countr_zero(events)];
  return found;
}

bool has_cycle(const Relation& relation, std::uint64_t events) {
  for (std::uint64_t left = 0; left != events; events &= before_any(relation, events)) left = events;
  return events != 0;
}

}  // namespace

void SequentialOrder::add(const Event& event, const VectorClock& before, const VectorClock& after) {
  Node node{event};
  for (std::size_t at = 0; at < nodes_.size(); ++at) {
    const Event& earlier = nodes_[at].event;
    if (after.knows(earlier.thread, earlier.epoch)) node.happen_before |= only(at);
    // Something after it on its thread happens before something that comes before this event on this one.
    if (before.knows(earlier.thread, earlier.epoch + (earlier.releases ? 1 : 0))) node.strongly_before |= only(at);
  }
  nodes_.push_back(node);
}

bool SequentialOrder::exists() const {
  Set sequential = 0;
  Set fences = 0;
  for (std::size_t at = 0; at < nodes_.size(); ++at) {
    if (nodes_[at].event.sequential) sequential |= only(at);
    if (nodes_[at].event.sequential && !nodes_[at].event.location) fences |= only(at);
  }
  if (sequential == 0) return true;

  Relation happens{};
  Relation coherence{};  // RC11's eco
  Relation ordered{};    // RC11's scb
  for (std::size_t at = 0; at < nodes_.size(); ++at) {
    const Event& event = nodes_[at].event;
    happens[at] = nodes_[at].happen_before;
    ordered[at] = nodes_[at].strongly_before;
    for (std::size_t other = 0; event.location && other < nodes_.size(); ++other) {
      const Event& peer = nodes_[other].event;
      if (peer.location != event.location) continue;
      if (std::tuple(peer.rank, !peer.writes) < std::tuple(event.rank, !event.writes)) coherence[at] |= only(other);
      ordered[at] |= only(other) & (happens[at] | (event.writes ? coherence[at] : 0));
    }
  }

  Relation must_precede{};
  for (Set left = sequential; left != 0; left &= left - 1) {
    const int at = std::countr_zero(left);
    const bool is_fence = (fences & only(at)) != 0;
    const Set direct = before_any(ordered, only(at) | (is_fence ? happens[at] : 0));
    must_precede[at] = (direct & sequential) | (before_any(happens, direct) & fences);
    if (is_fence) must_precede[at] |= (happens[at] | before_any(happens, before_any(coherence, happens[at]))) & fences;
  }
  return !has_cycle(must_precede, sequential);
}

}  // namespace twinrun::plain
