// Dynamic partial-order reduction with source sets. Two steps of a run race if they conflict and nothing else orders
// them. For each race, the search must also try, at the earlier step's node, some step that starts a run in which the
// later one comes first.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "branch.hpp"

namespace twinrun::strategies {

class Races {
 public:
  /// A task that still waited for a mutex when the run ended.
  struct Waiter {
    detail::TaskIndex task;
    detail::ObjectIndex mutex;
  };

  /// Marks the edges that the races of this run call for. Those among the steps before `first_new` are known.
  void reverse_all(std::span<BranchPoint> run, std::size_t first_new, std::span<const Waiter> waiters,
                   const detail::World& world);

 private:
  struct Accesses {
    std::uint32_t write = no_node;
    std::vector<std::uint32_t> locks{};  ///< The steps that may have taken it, if it is a mutex.
    std::vector<std::uint32_t> reads{};  ///< Since the write.
  };

  void number_actors(std::span<const Waiter> waiters);
  void order_after_causes(std::uint32_t step, StepSource actor, std::uint32_t enabled_by);
  void find_races(std::uint32_t step);
  void find_race_for_mutex(std::uint32_t step, detail::ObjectIndex mutex);
  bool can_swap(std::uint32_t earlier, std::uint32_t later) const;
  void remember(std::uint32_t step);
  void find_firsts_after(std::uint32_t earlier);
  bool can_start(std::uint32_t step);
  void reverse(std::uint32_t earlier, std::uint32_t later, StepSource actor);

  std::span<std::uint32_t> clock(std::uint32_t step) { return {&clocks_[step * actors_.size()], actors_.size()}; }
  bool happens_before(std::uint32_t earlier, std::uint32_t later) { return clock(later)[numbers_[earlier]] > earlier; }
  void order(std::uint32_t earlier, std::uint32_t later);

  std::span<BranchPoint> run_;
  std::vector<StepSource> actors_;
  std::vector<std::uint32_t> numbers_;  ///< For each step, and then each waiter, its actor's index.
  /// For each of those and each actor: 1 more than the latest of that actor's steps that happens before it.
  std::vector<std::uint32_t> clocks_;
  std::vector<std::uint32_t> latest_of_actor_;
  std::vector<std::vector<std::uint32_t>> steps_of_actor_;  ///< So far.
  std::vector<std::uint32_t> latest_of_task_;               ///< Its own latest step, or a later one that started it.
  std::vector<Accesses> objects_;
  std::uint32_t latest_global_ = no_node;

  std::vector<std::uint32_t> conflicts_;
  std::vector<std::uint32_t> races_;
  std::vector<std::uint32_t> candidates_;
  std::vector<std::uint32_t> firsts_;
};

}  // namespace twinrun::strategies
