// The algebra in which the axioms are written.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include <twinrun/oracle/litmus.hpp>

namespace twinrun::oracle::axiomatic {

/// A bit for each event. Events are numbered as a program's operations are, thread by thread.
using EventSet = std::uint16_t;
static_assert(Litmus::max_operations <= 8 * sizeof(EventSet));

inline EventSet only(int event) { return static_cast<EventSet>(1U << event); }

template <class Visit>
void for_each_event(EventSet events, Visit visit) {
  for (; events != 0; events &= events - 1) visit(std::countr_zero(events));
}

class Relation {
 public:
  /// What papers write as [events]: it leads from each of them to itself.
  static Relation identity(EventSet events) {
    Relation result;
    for_each_event(events, [&](int event) { result.add(only(event), only(event)); });
    return result;
  }

  void add(EventSet from, EventSet to) {
    for_each_event(from, [&](int event) { rows_[event] |= to; });
  }

  [[nodiscard]] EventSet after(int event) const { return rows_[event]; }

  Relation operator|(Relation other) const {
    for (int event = 0; event < size; ++event) other.rows_[event] |= rows_[event];
    return other;
  }

  Relation operator&(Relation other) const {
    for (int event = 0; event < size; ++event) other.rows_[event] &= rows_[event];
    return other;
  }

  /// Composition, which papers write as a semicolon.
  Relation operator*(const Relation& next) const {
    Relation result;
    for (int event = 0; event < size; ++event) {
      for_each_event(rows_[event], [&](int middle) { result.rows_[event] |= next.rows_[middle]; });
    }
    return result;
  }

  /// One step or more.
  [[nodiscard]] Relation closure() const {
    Relation result = *this;
    for (int middle = 0; middle < size; ++middle) {
      const EventSet onward = result.rows_[middle];
      if (onward == 0) continue;
      for (EventSet& row : result.rows_) row |= (row & only(middle)) != 0 ? onward : 0;
    }
    return result;
  }

  /// One step or none.
  [[nodiscard]] Relation or_same() const {
    Relation result = *this;
    for (int event = 0; event < size; ++event) result.rows_[event] |= only(event);
    return result;
  }

  [[nodiscard]] bool irreflexive() const {
    for (int event = 0; event < size; ++event) {
      if ((rows_[event] & only(event)) != 0) return false;
    }
    return true;
  }

  [[nodiscard]] bool acyclic() const { return closure().irreflexive(); }

 private:
  static constexpr int size = Litmus::max_operations;

  std::array<EventSet, size> rows_{};
};

}  // namespace twinrun::oracle::axiomatic
