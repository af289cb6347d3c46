#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <twinrun/seeded/strategy.hpp>

namespace twinrun::detail {

class TaskTimer;

/// The enabled steps, with constant-time changes. Whoever offers one keeps a ticket, which this class keeps equal to
/// the step's position, or to `no_index` while it is not offered.
class Offers {
 public:
  Offers() { grow(); }

  /// The ticket must be `no_index`. The caller fills the step in.
  Step& add(std::uint32_t& ticket, TaskTimer* timer = nullptr) {
    if (count_ == room_) [[unlikely]]
      grow();
    const std::size_t position = count_++;
    sources_[position] = {&ticket, timer};
    ticket = static_cast<std::uint32_t>(position);
    note_change(ticket);
    return steps_[position];
  }

  void withdraw(std::uint32_t& ticket) noexcept {
    if (ticket == no_index) return;
    const std::uint32_t position = std::exchange(ticket, no_index);
    const std::size_t last = --count_;
    if (position == last) return;
    steps_[position] = steps_[last];
    sources_[position] = sources_[last];
    *sources_[position].ticket = position;
    note_change(position);
  }

  /// Gives the positions that got another step since the last call, or returns false if those were not kept.
  bool take_changes(std::vector<std::uint32_t>& positions) {
    positions.swap(changes_);
    changes_.clear();
    most_changes_ = count_ + spare_changes;
    changes_.reserve(most_changes_);
    return std::exchange(notes_changes_, true);
  }

  std::span<const Step> steps() const { return {steps_.data(), count_}; }
  /// Null if that step is a task's.
  TaskTimer* timer_at(std::size_t position) const { return sources_[position].timer; }

 private:
  static constexpr std::size_t spare_changes = 16;

  struct Source {
    std::uint32_t* ticket;
    TaskTimer* timer;
  };

  void note_change(std::uint32_t position) noexcept {
    if (notes_changes_) [[unlikely]]
      keep_change(position);
  }
  /// It gives up once looking at every step would be cheaper, so it needs no more room than `take_changes` gave it.
  [[gnu::noinline]] void keep_change(std::uint32_t position) noexcept {
    notes_changes_ = changes_.size() < most_changes_;
    if (notes_changes_) changes_.push_back(position);
  }

  [[gnu::noinline]] void grow() {
    const std::size_t room = 2 * room_ + 6;
    steps_.resize(room);
    sources_.resize(room);
    room_ = room;
  }

  // The first `count_` of each are in use.
  std::vector<Step> steps_;
  std::vector<Source> sources_;
  std::size_t count_ = 0;
  std::size_t room_ = 0;
  bool notes_changes_ = false;
  std::size_t most_changes_ = 0;
  std::vector<std::uint32_t> changes_;
};

}  // namespace twinrun::detail
