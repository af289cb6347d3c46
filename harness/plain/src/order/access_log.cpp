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

/// Makes the start of a chain of causes happen before its end.
std::vector<StrongerOrder> synchronising(std::span<const LoggedAccess* const> path) {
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
    changes.push_back({path[at], present == std::memory_order_relaxed ? needed : std::memory_order_acq_rel});
  }
  return changes;
}

}  // namespace

std::size_t AccessLog::add(LoggedAccess access) {
  access.number = accesses_.size();
  return accesses_.emplace_back(std::move(access)).number;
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
  if (const Path causes = path_to(stale, is_cause_of, saw_less_than); !causes.empty()) return synchronising(causes);
  std::vector<StrongerOrder> changes;
  for (const LoggedAccess* access : path_to(stale, must_precede, is_overwritten_by)) {
    if (access->order != std::memory_order_seq_cst) changes.push_back({access, std::memory_order_seq_cst});
  }
  return changes;
}

}  // namespace twinrun::plain
