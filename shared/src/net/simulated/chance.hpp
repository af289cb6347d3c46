// All that the strategy decides about the network. Option 0 of each choice is the plainest, so a shrunk failure keeps
// only the mishaps that it needs.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>

#include <twinrun/net/simulation.hpp>
#include <twinrun/seeded/controller.hpp>

namespace twinrun::detail::io {

class Chance {
 public:
  explicit Chance(const net::Conditions& conditions)
      : delay(conditions.delay),
        buffer_size(conditions.buffer_size),
        short_transfers_(conditions.short_transfers),
        resets_(conditions.resets),
        refusals_(conditions.refusals),
        datagram_faults_(conditions.datagram_faults) {}

  /// How many bytes move, of `possible`.
  std::size_t cut(std::size_t possible) const {
    return happens(short_transfers_ && possible > 1) ? 1 + pick(possible - 1) : possible;
  }
  bool delays() const { return happens(delay.count() > 0); }
  bool refuses() const { return happens(refusals_); }

  /// Asked at each read and write of a connection. A coin for each would leave a random run no long conversation, so
  /// there is one for each stretch of them.
  bool resets() {
    if (transfers_ % stretch == 0) breaks_at_ = happens(resets_) ? transfers_ + pick(stretch) : SIZE_MAX;
    return transfers_++ == breaks_at_;
  }

  enum class Fate : std::uint8_t { delivered, lost, doubled, overtakes };
  Fate fate_of_datagram(bool can_overtake) const {
    return happens(datagram_faults_) ? static_cast<Fate>(1 + pick(can_overtake ? 3 : 2)) : Fate::delivered;
  }

  const std::chrono::nanoseconds delay;
  const std::size_t buffer_size;

 private:
  static constexpr std::size_t stretch = 16;

  static std::size_t pick(std::size_t options) {
    return this_record().controller->choose({Choice::Kind::network, options});
  }
  static bool happens(bool possible) { return possible && pick(2) == 1; }

  bool short_transfers_;
  bool resets_;
  bool refusals_;
  bool datagram_faults_;
  std::size_t transfers_ = 0;
  std::size_t breaks_at_ = SIZE_MAX;
};

}  // namespace twinrun::detail::io
