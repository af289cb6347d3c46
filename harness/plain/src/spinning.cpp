#include "spinning.hpp"

#include <algorithm>
#include <bit>

namespace twinrun::plain {
namespace {

using namespace std::chrono_literals;

// The loop may also depend on what twinrun cannot see, so it is let go round now and then.
constexpr std::chrono::nanoseconds first_pause = 100us;
constexpr std::chrono::nanoseconds longest_pause = 1s;
constexpr std::size_t most_stack_compared = 64 << 10;
constexpr std::uint32_t rounds_of_a_long_spin = 32;
constexpr std::uint32_t most_rounds_without_steps = 1 << 14;

bool has_changed(const SpinState::Read& read) { return read.location->version != read.version; }

/// A fingerprint is slow to take, so a loop that counts is only looked at in rounds 1 and 2, 8 and 9, 64 and 65, and so
/// on.
bool repeats_itself(Interception& from) {
  SpinState& spin = from.thread().spin;
  const auto is_first_of_pair = [](std::uint32_t round) {
    return std::has_single_bit(round) && std::countr_zero(round) % 3 == 0;
  };
  ++spin.rounds;
  if (!is_first_of_pair(spin.rounds) && !is_first_of_pair(spin.rounds - 1)) return false;
  const AddressRange stack = from.thread().stack;
  const std::uintptr_t top = stack.start + stack.size;
  if (top - from.caller.stack_pointer > most_stack_compared) return false;
  const std::uint64_t fingerprint = from.caller.fingerprint(top);
  return std::exchange(spin.fingerprint, fingerprint) == fingerprint;
}

void sleep_until_a_change(Interception& from, Operation& operation) {
  SpinState& spin = from.thread().spin;
  spin.rounds_without_steps = 0;
  spin.pause = std::clamp(2 * spin.pause, first_pause, longest_pause);
  boost::container::static_vector<detail::Waiter, decltype(spin.reads)::static_capacity> waiters;
  operation.call.open();
  for (const SpinState::Read& read : spin.reads) {
    from.run().controller().touch(*read.location, false);
    read.location->spinners.push_back(waiters.emplace_back(operation.call.task));
  }
  from.run().remarks.has_paused_a_spin |= operation.park(spin.pause) == detail::Decision::timed_out;
  for (std::size_t at = 0; at < waiters.size(); ++at) {
    detail::WaitQueue& spinners = spin.reads[at].location->spinners;
    if (spinners.contains(waiters[at])) spinners.remove(waiters[at]);
  }
  from.run().leave_if_over(from.thread());
}

/// At the start of a round in which nothing has changed.
bool goes_round_without_steps(Interception& from) {
  SpinState& spin = from.thread().spin;
  if (spin.rounds == rounds_of_a_long_spin && spin.pause == 0ns && !from.run().has_one_task() &&
      from.run().choose(2) == 1) {
    spin.rounds_without_steps = most_rounds_without_steps;
    from.run().controller().touch_everything();
  }
  if (spin.rounds_without_steps == 0) return false;
  return --spin.rounds_without_steps > 0;
}

}  // namespace

bool wait_if_spinning(Interception& from, Operation& operation) {
  Thread& self = from.thread();
  SpinState& spin = self.spin;
  const bool is_intact = spin.progress == self.progress && spin.reads.size() < spin.reads.capacity();
  if (is_intact && spin.anchor != from.site() && spin.anchor != 0) {
    return spin.rounds_without_steps > 0 && operation.call.op == Op::load;
  }
  if (is_intact && spin.anchor != 0 && std::ranges::none_of(spin.reads, has_changed)) {
    if (spin.pause > 0ns || repeats_itself(from)) sleep_until_a_change(from, operation);
    if (std::ranges::none_of(spin.reads, has_changed)) {
      spin.reads.clear();
      return goes_round_without_steps(from);
    }
  }
  spin.anchor = from.site();
  spin.progress = self.progress;
  spin.reads.clear();
  spin.rounds = spin.fingerprint = 0;
  spin.rounds_without_steps = 0;
  spin.pause = {};
  return false;
}

void pause_spin(Interception& from) {
  Operation pausing(from, Op::yield, nullptr);
  pausing.step_always();
  pausing.record();
  SpinState& spin = from.thread().spin;
  const bool has_read = spin.progress == from.thread().progress && !spin.reads.empty();
  if (has_read && std::ranges::none_of(spin.reads, has_changed)) sleep_until_a_change(from, pausing);
  spin.reads.clear();
}

void note_read_without_effect(Thread& self, AtomicLocation& location) {
  if (self.spin.reads.size() < self.spin.reads.capacity()) self.spin.reads.push_back({&location, location.version});
}

}  // namespace twinrun::plain
