#include "access_log.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "memory_model.hpp"

namespace twinrun::plain {
namespace {

/// In one thread's order, or through synchronisation that begins after the one and ends before the other.
bool is_strongly_before(const LoggedAccess& from, const LoggedAccess& to) {
  return to.before.knows(from.thread, from.epoch + (from.written && releases(from.order) ? 1 : 0)) &&
         (from.thread != to.thread || from.number < to.number);
}

bool is_read_by(const LoggedAccess& from, const LoggedAccess& to) {
  return from.location == to.location && from.written && from.written == to.read;
}

bool saw_less_than(const LoggedAccess& from, const LoggedAccess& to) {
  return from.location == to.location && from.rank() < to.rank();
}

bool is_overwritten_by(const LoggedAccess& from, const LoggedAccess& to) {
  return to.written && saw_less_than(from, to);
}

bool is_cause_of(const LoggedAccess& from, const LoggedAccess& to) {
  return is_strongly_before(from, to) || is_read_by(from, to);
}

bool must_precede(const LoggedAccess& from, const LoggedAccess& to) {
  return is_cause_of(from, to) || is_overwritten_by(from, to);
}

bool has_fence_between(const LoggedAccess& from, const LoggedAccess& to, std::uint32_t FenceCounts::* kind) {
  return from.thread == to.thread && from.fences.*kind < to.fences.*kind;
}

/// Makes the start of a chain of causes happen before its end.
std::vector<StrongerOrder> synchronising(std::span<const LoggedAccess* const> path, bool by_fences) {
  const auto needs_pairing = [&](std::size_t at) {
    return at > 0 && at < path.size() && !is_strongly_before(*path[at - 1], *path[at]);
  };
  std::vector<StrongerOrder> changes;
  for (std::size_t at = 0; at < path.size(); ++at) {
    // An update in the middle passes a release on, whatever its order.
    if (needs_pairing(at) == needs_pairing(at + 1)) continue;
    const std::memory_order present = path[at]->order;
    if (needs_pairing(at) ? acquires(present) : releases(present)) continue;
    const std::memory_order needed = needs_pairing(at) ? std::memory_order_acquire : std::memory_order_release;
    // A fence does the same from anywhere between this access and its neighbour in the chain.
    const std::size_t later = needs_pairing(at) ? at + 1 : at;
    if (by_fences && later > 0 && later < path.size() && path[later - 1]->thread == path[later]->thread) {
      const auto kind = needs_pairing(at) ? &FenceCounts::acquire : &FenceCounts::release;
      if (!has_fence_between(*path[later - 1], *path[later], kind)) changes.push_back({path[later], needed, true});
      continue;
    }
    changes.push_back({path[at], present == std::memory_order_relaxed ? needed : std::memory_order_acq_rel});
  }
  return changes;
}

/// A cycle is ruled out if each stretch of it that one thread orders has a sequentially consistent fence.
std::vector<StrongerOrder> missing_fences(std::span<const LoggedAccess* const> path) {
  std::vector<StrongerOrder> changes;
  for (std::size_t first = 0, last = 0; first < path.size(); first = ++last) {
    bool has_fence = false;
    for (; last + 1 < path.size() && is_strongly_before(*path[last], *path[last + 1]); ++last) {
      has_fence |= has_fence_between(*path[last], *path[last + 1], &FenceCounts::sequential);
    }
    if (last > first && !has_fence) changes.push_back({path[last], std::memory_order_seq_cst, true});
  }
  return changes;
}

}  // namespace

std::size_t AccessLog::add(LoggedAccess access) {
  access.number = accesses_.size();
  if (const auto own = fences_.find(access.thread); own != fences_.end()) access.fences = own->second;
  return accesses_.emplace_back(std::move(access)).number;
}

void AccessLog::add_fence(TaskIndex thread, std::memory_order order) {
  FenceCounts& counts = fences_[thread];
  if (acquires(order)) ++counts.acquire;
  if (releases(order)) ++counts.release;
  if (order == std::memory_order_seq_cst) ++counts.sequential;
}

bool AccessLog::has_fences(const Path& path) const {
  return std::ranges::any_of(path, [&](const LoggedAccess* access) { return fences_.contains(access->thread); });
}

AccessLog::Path AccessLog::path_to(std::size_t last, Relation& leads, Relation& has_missed) const {
  struct Reached {
    const LoggedAccess* access;
    std::size_t next;  ///< Its place in `reached`.
  };
  std::vector<Reached> reached{{&accesses_[last], 0}};
  Path unreached;
  for (std::size_t at = last - std::min(last, reach); at < std::min(last + reach, accesses_.size()); ++at) {
    if (at != last) unreached.push_back(&accesses_[at]);
  }
  for (std::size_t at = 0; at < reached.size(); ++at) {
    if (has_missed(accesses_[last], *reached[at].access)) {
      Path path{reached[at].access};
      for (std::size_t step = at; step != 0;) path.push_back(reached[step = reached[step].next].access);
      return path;
    }
    const auto found = std::ranges::stable_partition(
        unreached, [&](const LoggedAccess* other) { return !leads(*other, *reached[at].access); });
    for (const LoggedAccess* access : found) reached.push_back({access, at});
    unreached.erase(found.begin(), found.end());
  }
  return {};
}

std::vector<StrongerOrder> AccessLog::orders_against(std::size_t stale) const {
  if (const Path causes = path_to(stale, is_cause_of, saw_less_than); !causes.empty()) {
    return synchronising(causes, has_fences(causes));
  }
  const Path cycle = path_to(stale, must_precede, is_overwritten_by);
  if (has_fences(cycle)) return missing_fences(cycle);
  std::vector<StrongerOrder> changes;
  for (const LoggedAccess* access : cycle) {
    if (access->order != std::memory_order_seq_cst) changes.push_back({access, std::memory_order_seq_cst});
  }
  return changes;
}

}  // namespace twinrun::plain
