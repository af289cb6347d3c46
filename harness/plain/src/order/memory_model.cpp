#include "memory_model.hpp"

#include <algorithm>
#include <utility>

#include "faults.hpp"

namespace twinrun::plain {
namespace {

constexpr std::memory_order sequential = std::memory_order_seq_cst;
constexpr Rank rank_gap = Rank{1} << 64;
/// A store becomes visible in finite time: a thread that has read an older one this often moves on.
constexpr std::uint32_t most_stale_reads = 3;
/// Older ones are forgotten.
constexpr std::size_t most_stores_kept = SequentialOrder::capacity;

bool has_heard_of(const VectorClock& clock, const AtomicStore& store) {
  if (store.writer == detail::no_index || clock.knows(store.writer, store.epoch)) return true;
  return !planted(ModelFault::reads_are_not_coherent) && std::ranges::any_of(store.readers, [&](const auto& reader) {
    return clock.knows(reader.thread, reader.epoch);
  });
}

bool has_read_too_often(TaskIndex thread, const AtomicStore& store) {
  const auto own = std::ranges::find(store.readers, thread, &AtomicStore::Reader::thread);
  return own != store.readers.end() && own->stale_reads >= most_stale_reads;
}

}  // namespace

Rank rank_after(const StoreHistory& history, std::size_t at) {
  return at + 1 == history.size() ? history[at].rank + rank_gap : (history[at].rank + history[at + 1].rank) / 2;
}

void MemoryModel::start(StoreHistory& history, AtomicValue value) {
  const Rank rank = history.empty() ? 0 : history.back().rank + rank_gap;
  history.clear();
  history.push_back({.value = value, .rank = rank});
}

bool MemoryModel::is_bound_to_know(const ThreadClock& clock, const AtomicStore& store, bool is_sequential) const {
  if (has_heard_of(clock.known, store)) return true;
  if (is_sequential && store.order == sequential && store.number <= stores_before_timeout_) return true;
  if (!sequential_order_.is_full() && !planted(ModelFault::sequential_order_is_that_of_execution)) return false;
  // The order that was found for the first events must stay possible, so nothing later may come before one of them.
  if (store.number <= stores_in_order_ && sequential_order_.is_full()) return true;
  if (is_sequential) return store.sequential_after != AtomicStore::never || has_heard_of(before_fences_.back(), store);
  return store.sequential_after < clock.known.fences || has_heard_of(before_fences_[clock.known.fences], store);
}

MemoryModel::Positions MemoryModel::positions_for(const ThreadClock& clock, const StoreHistory& history,
                                                  const AtomicAccess& access) const {
  const bool is_sequential = access.order == sequential;
  Positions positions{history.size() - 1};
  for (std::size_t at = history.size() - 1; at > 0 && !is_bound_to_know(clock, history[at], is_sequential);) {
    --at;
    const bool writes = access.result(history[at].value).has_value();
    if (writes && planted(ModelFault::stores_always_come_last)) continue;
    if (writes && history[at + 1].is_update && !planted(ModelFault::updates_are_not_atomic)) continue;
    if (!writes && has_read_too_often(clock.thread, history[at])) continue;
    positions.push_back(at);
  }
  return positions;
}

std::size_t MemoryModel::pick_position(const ThreadClock& clock, const StoreHistory& history,
                                       const AtomicAccess& access) {
  if (!has_weak_accesses_ || access.only_newest) return history.size() - 1;
  const Positions positions = positions_for(clock, history, access);
  std::size_t option = positions.size() > 1 ? choose_(positions.size()) : 0;
  // To check every option first would cost far more. The newest place is always possible.
  for (; option > 0 && !sequential_order_.is_full() && !planted(ModelFault::sequential_order_is_not_checked);
       --option) {
    add_event(clock, history, access, positions[option]);
    const bool is_possible = sequential_order_.exists();
    sequential_order_.remove_latest();
    if (is_possible) break;
  }
  return positions[option];
}

void MemoryModel::add_event(const ThreadClock& clock, const StoreHistory& history, const AtomicAccess& access,
                            std::size_t at) {
  const bool writes = access.result(history[at].value).has_value();
  const std::memory_order order = writes ? access.order : access.order_if_only_reading;
  VectorClock after = clock.known;
  if (access.reads && acquires(order)) after.join(history[at].released);
  sequential_order_.add({.thread = clock.thread,
                         .epoch = clock.epoch,
                         .sequential = order == sequential,
                         .releases = writes && releases(order),
                         .location = &history,
                         .writes = writes,
                         .rank = writes ? rank_after(history, at) : history[at].rank},
                        clock.known, after);
}

AtomicValue MemoryModel::perform(ThreadClock& clock, StoreHistory& history, const AtomicAccess& access,
                                 Observer observe, detail::FunctionRef<void()> between) {
  const bool may_be_reordered = weak_ && !access.is_before_threads;
  has_weak_accesses_ |= may_be_reordered && (access.order != sequential || access.order_if_only_reading != sequential);
  const std::size_t at = pick_position(clock, history, access);
  const bool is_in_order = may_be_reordered && !sequential_order_.is_full();
  if (is_in_order) add_event(clock, history, access, at);
  has_left_some_out_ |= has_weak_accesses_ && !is_in_order;

  const AtomicValue found = history[at].value;
  const std::optional<AtomicValue> written = access.result(found);
  observe(at, written.has_value());
  if (access.reads)
    read(clock, history[at], written ? access.order : access.order_if_only_reading, at + 1 < history.size());
  between();
  if (written) write(clock, history, at, access, *written);
  if (is_in_order) stores_in_order_ = stores_;
  return found;
}

void MemoryModel::read(ThreadClock& clock, AtomicStore& store, std::memory_order order, bool is_stale) {
  const bool synchronises = acquires(order) || planted(ModelFault::relaxed_load_acquires);
  (synchronises ? clock.known : clock.for_acquire_fence).join(store.released);
  if (!weak_) return;
  note_sequential(store, order);
  auto own = std::ranges::find(store.readers, clock.thread, &AtomicStore::Reader::thread);
  if (own == store.readers.end()) own = store.readers.insert(own, {clock.thread, clock.epoch});
  if (is_stale) ++own->stale_reads;
}

void MemoryModel::write(ThreadClock& clock, StoreHistory& history, std::size_t after, const AtomicAccess& access,
                        AtomicValue value) {
  AtomicStore store{.value = value,
                    .rank = rank_after(history, after),
                    .writer = clock.thread,
                    .epoch = clock.epoch,
                    .site = access.site,
                    .number = ++stores_,
                    .order = access.order,
                    .is_update = access.reads};
  if (access.reads && !planted(ModelFault::update_ends_release_sequence)) store.released = history[after].released;
  releases(access.order) ? clock.release(store.released) : store.released.join(clock.at_release_fence);
  note_sequential(store, access.order);
  if (!weak_) history.clear();
  history.insert(weak_ ? history.begin() + after + 1 : history.end(), std::move(store));
  if (history.size() == 2 * most_stores_kept) history.erase(history.begin(), history.begin() + most_stores_kept);
}

void MemoryModel::note_sequential(AtomicStore& store, std::memory_order order) const {
  if (order == sequential)
    store.sequential_after = std::min<std::uint32_t>(store.sequential_after, before_fences_.size() - 1);
}

void MemoryModel::fence(ThreadClock& clock, std::memory_order order) {
  const VectorClock before = clock.known;
  if (acquires(order) && !planted(ModelFault::acquire_fence_does_nothing)) clock.acquire(clock.for_acquire_fence);
  if (order == sequential && weak_) {
    if (!sequential_order_.is_full()) {
      sequential_order_.add({clock.thread, clock.epoch, true, true}, before, clock.known);
    }
    clock.known.fences = before_fences_.size();
    before_fences_.push_back(before_fences_.back());
    before_fences_.back().join(clock.known);
  }
  if (releases(order)) clock.release(clock.at_release_fence);
}

}  // namespace twinrun::plain
