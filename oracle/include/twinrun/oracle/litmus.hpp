// Litmus programs, and what the memory model lets them do.
//
// This is a second reading of the memory model, and it shares no logic with the harness. It runs nothing. It lists each
// way to order the writes of each location (mo) and to pick the write that each read takes its value from (rf), and
// keeps those that satisfy the axioms of RC11 (Lahav and others, "Repairing Sequential Consistency in C/C++11", 2017).
// Below, sb is the order within a thread, hb is happens-before, rb leads from a read to the writes that replace what it
// read, and eco is any chain of rf, mo and rb.
//
//   Coherence     No event happens before itself, or before an event that precedes it in eco.
//   Atomicity     An update (exchange, fetch_add, or a compare-and-swap that succeeds) reads the write just before its
//                 own in mo. It is one event. A compare-and-swap that fails is a load with the failure order.
//   Sequencing    The order that seq_cst accesses and fences must agree on (psc) has no cycle.
//   No thin air   sb and rf together have no cycle. This also rules out load buffering, which C++ allows.
//
// Two amendments come from C++20. Only updates continue a release sequence, so a later store of the same thread does
// not. And psc takes in `sb; hb; sb` whatever the locations are, as "strongly happens before" does. In all else psc is
// RC11's. The standard's wording is stronger, since it orders two seq_cst accesses by any chain of eco, even one that
// passes through a weaker write. Compiled code does not keep that promise: x86 can give the outcome of `SB+own-reads`
// that the wording forbids.
//
// Two plain accesses to one location race if either writes and neither happens before the other.
//
// The text of a program is one line, with `|` between threads and `;` between operations:
//
//   write a 1; store x 1 release | load x acquire; if 1 read a
//
//   load x ORDER           exchange x VALUE ORDER     cas x EXPECTED VALUE ORDER FAILURE_ORDER
//   store x VALUE ORDER    fetch_add x VALUE ORDER    fence ORDER
//   [if VALUE] read a      [if VALUE] write a VALUE
//
// The atomic locations are x, y and z, and the plain ones are a, b and c. All start at 0.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace twinrun::oracle {

enum class MemoryOrder : std::uint8_t { relaxed, acquire, release, acq_rel, seq_cst };

struct LitmusOperation {
  enum class Kind : std::uint8_t { load, store, exchange, fetch_add, compare_exchange, fence, plain_read, plain_write };

  Kind kind = Kind::fence;
  int location = 0;  ///< Atomic and plain locations are numbered apart, each from 0.
  int value = 0;     ///< What it writes or adds.
  MemoryOrder order = MemoryOrder::relaxed;
  int expected = 0;                                  ///< Of a compare_exchange, which is strong.
  MemoryOrder failure_order = MemoryOrder::relaxed;  ///< Likewise.
  /// A plain access with a guard is skipped unless the latest atomic read of its thread gave this value.
  std::optional<int> guard;

  [[nodiscard]] bool is_plain() const { return kind == Kind::plain_read || kind == Kind::plain_write; }
  [[nodiscard]] bool is_atomic_access() const { return !is_plain() && kind != Kind::fence; }
  /// Whether it gives a value. An update gives what it found, and so does a compare_exchange that fails.
  [[nodiscard]] bool reads() const { return kind != Kind::store && kind != Kind::fence && kind != Kind::plain_write; }
  [[nodiscard]] bool may_write() const { return kind != Kind::load && kind != Kind::fence && kind != Kind::plain_read; }

  bool operator==(const LitmusOperation&) const = default;
};

struct Litmus {
  static constexpr std::size_t max_threads = 4;
  static constexpr std::size_t max_operations = 16;  ///< In all threads together.
  static constexpr int max_locations = 3;            ///< Atomic ones, and as many plain ones.
  static constexpr int max_value = 1'000'000;
  static constexpr int skipped = -1;  ///< What a read gives if its guard fails.

  std::vector<std::vector<LitmusOperation>> threads;

  /// How many final values an outcome has: one for each atomic location up to the last that the program names.
  [[nodiscard]] int atomic_locations() const;

  bool operator==(const Litmus&) const = default;
};

/// Both throw std::invalid_argument, which says what is wrong with the program.
Litmus parse_litmus(std::string_view text);
void validate(const Litmus& litmus);

std::string to_string(const Litmus& litmus);

enum class LitmusModel : std::uint8_t {
  weak,
  sequential,  ///< Only interleavings. The orders as written still decide what happens before what, and so what races.
};

/// An outcome is a line of numbers with a space between them: what each operation that reads gave, thread by thread in
/// program order, and then the final value of each atomic location.
struct LitmusOutcomes {
  std::set<std::string> allowed;       ///< Of all consistent executions. A plain read that races acts as a relaxed one.
  std::set<std::string> without_race;  ///< Of those that have no race.
  bool race = false;                   ///< Whether any has one, which in C++ leaves the whole program undefined.
};

/// Throws as `validate` does. The cost is exponential: milliseconds for 9 operations.
LitmusOutcomes outcomes_of(const Litmus& litmus, LitmusModel model = LitmusModel::weak);

/// A program of at most 9 operations, in which no thread reads one location more than 3 times. A seed gives the same
/// program with every compiler and library.
Litmus litmus_numbered(std::uint64_t seed);

struct NamedLitmus {
  std::string name;
  Litmus litmus;
};

/// The classic shapes, each with several choices of orders and fences.
std::vector<NamedLitmus> named_litmus_tests();

}  // namespace twinrun::oracle
