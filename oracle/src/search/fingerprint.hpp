// States are told apart by a hash of all that can still matter in them.
#pragma once

#include <bit>
#include <compare>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "../machine/machine.hpp"

namespace twinrun::oracle {

struct Fingerprint {
  std::uint64_t high = 0x243f6a8885a308d3;
  std::uint64_t low = 0x13198a2e03707344;

  /// Each half is a bijection of the word, so two inputs that differ in one word never collide.
  [[gnu::always_inline]] void add(std::uint64_t word) {
    high = (high ^ word) * 0x9e3779b97f4a7c15;
    high ^= high >> 32;
    low = (low + std::rotl(word, 17)) * 0xbf58476d1ce4e5b9;
    low ^= low >> 29;
  }
  bool operator==(const Fingerprint&) const = default;
};

/// Numbers fingerprints in order of arrival. It keeps 96 bits of each, so that a look-up misses the cache only once.
class FingerprintTable {
 public:
  /// The number, and whether it is new.
  std::pair<std::uint32_t, bool> insert(Fingerprint fingerprint);
  [[nodiscard]] std::uint64_t bytes() const { return slots_.size() * sizeof(Slot); }

 private:
  struct Slot {
    std::uint64_t high = 0;
    std::uint32_t low = 0;
    std::uint32_t number = no_index;
  };

  Slot& place_of(const Slot& wanted);

  std::vector<Slot> slots_ = std::vector<Slot>(64);
  std::uint32_t count_ = 0;
};

/// Walks a state from its live tasks, numbering tasks and objects as it meets them. So what nothing refers to does not
/// count, nor do dead variables, nor the order in which things were made.
class Fingerprinter {
 public:
  /// With `names`, states whose traces would go on differently are told apart too.
  Fingerprinter(const CompiledScenario& program, bool names) : program_(program), names_(names) {}

  Fingerprint of(const State& state, std::span<const TaskId> live);

  /// Of the last state: whether nothing tells the live task at this position from the one before it.
  [[nodiscard]] bool repeats_previous(std::size_t position) const;

  /// A cheap summary of a task, for putting tasks that are alike side by side.
  [[nodiscard]] std::uint64_t shape(const Task& task) const;

  /// The work done so far.
  [[nodiscard]] std::uint64_t words() const { return words_; }

 private:
  struct Met {
    Value value;
    bool referred_to = false;
    Fingerprint contents;
  };

  [[gnu::always_inline]] void add(std::uint64_t word) {
    ++words_;
    current_.add(word);
  }
  [[gnu::always_inline]] inline void add(Value value);
  [[gnu::always_inline]] inline void add(BlockPlace place);
  [[gnu::always_inline]] inline std::uint32_t number_of(Value value);
  [[gnu::noinline]] std::uint32_t meet(Value value);
  void add(const Task& task);
  void add(const Object& object);
  void add(const Fifo<Waiter>& queue);
  void add_frames(const Task& task);

  const CompiledScenario& program_;
  bool names_;
  const State* state_ = nullptr;
  Fingerprint current_;
  std::vector<Met> met_;
  std::vector<std::uint32_t> task_numbers_;
  std::vector<std::uint32_t> object_numbers_;
  std::uint64_t words_ = 0;
};

}  // namespace twinrun::oracle
