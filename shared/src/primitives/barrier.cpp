#include <twinrun/barrier.hpp>
#include <twinrun/cancellation.hpp>

#include "label_parts.hpp"

namespace twinrun {

Barrier::Barrier(std::size_t count, Location where) : round_({count}, where), ended_(where) {
  if (count == 0) throw Panic("a barrier needs a count of at least 1");
  detail::label_parts(round_, ended_, detail::label_of("barrier", where));
}

void Barrier::set_name(std::string_view name) {
  detail::label_parts(round_, ended_, trace::composite_label("barrier", name));
}

bool Barrier::end_if_full(Round& round, Location where) {
  if (round.arrived < round.needed) return false;
  round.arrived = 0;
  ++round.number;
  ended_.notify_all(where);
  return true;
}

Result<bool> Barrier::arrive_and_wait(Location where) {
  auto locked = round_.lock(where);
  if (!locked) return std::unexpected(locked.error());
  Round& round = **locked;
  if (round.needed == 0) throw Panic("a task arrived at a barrier that all have left");
  ++round.arrived;
  if (end_if_full(round, where)) return true;

  const std::uint64_t own = round.number;
  // The round may end while a cancelled task gets the lock back. Then it has been counted, and so succeeds.
  if (ended_.wait(*locked, where) || round.number != own) return false;
  --round.arrived;
  return std::unexpected(Error::cancelled);
}

void Barrier::arrive_and_drop(Location where) {
  const auto locked = shield([&] { return round_.lock(where); });
  if (!locked) return;  // Only the cancellation after a verdict gets through a shield.
  Round& round = **locked;
  if (round.needed == 0) throw Panic("more tasks left a barrier than it counts");
  --round.needed;
  end_if_full(round, where);
}

}  // namespace twinrun
