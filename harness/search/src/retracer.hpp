#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <twinrun/search/schedule.hpp>

#include "counterparts.hpp"

namespace twinrun::search {

/// Keeps to the order of a saved schedule in a program that may have been edited since. Its first run takes the
/// program to be unchanged. Each later one guesses from the run before what has changed.
class Retracer final : public detail::Strategy {
 public:
  Retracer(const Schedule& saved, std::uint64_t seed);

  void begin(const detail::World& world) override;
  std::size_t pick(const detail::World& world) override;
  std::size_t choose(const detail::World& world, const detail::Choice& choice) override;

  /// After each run, with its trace.
  void learn(const trace::Trace& present);

 private:
  /// A saved move, with what it did if that is known.
  struct Waypoint {
    Move move;
    const trace::Event* event;
  };
  /// The positions of one task's saved steps, or of its timers', and how many of them are behind it.
  struct Lane {
    std::vector<std::size_t> positions;
    std::size_t passed = 0;
  };
  struct Route {
    Lane steps;
    Lane timers;
    std::size_t detour = 0;  ///< Steps in a row that were not saved.
  };
  struct Present {
    std::string name;
    Route route;
    bool is_new;
    std::map<std::pair<trace::Op, std::uint32_t>, std::size_t> visits{};  ///< Its steps so far, by operation and line.
  };
  /// When a step is due, as a saved position, and how far along its lane it was found.
  struct Bid {
    std::size_t due = SIZE_MAX;
    std::optional<std::size_t> found{};
  };

  void admit_new_tasks(const detail::World& world);
  bool is_inserted(const detail::Step& step) const;
  Bid bid_for(const detail::World& world, const detail::Step& step) const;
  std::optional<std::size_t> find_in(const Lane& lane, const detail::World& world, const detail::Step& step) const;
  void take(const detail::Step& step, const Bid& bid);

  std::vector<Waypoint> waypoints_;
  std::map<std::string, Route> routes_;  ///< By the saved task's name, or its number if there are no names.
  bool has_names_;
  const trace::Trace& saved_events_;
  std::optional<std::size_t> seed_;  ///< Of `twinrun::random`, whichever step asks for it now.
  detail::Random random_;
  Counterparts counterparts_;
  std::vector<Counterparts> guesses_;  ///< So far.
  bool hurries_spawns_ = false;
  bool hurries_new_steps_ = false;  ///< Or else each waits until the saved step after it is due.
  bool hurries_new_tasks_ = false;  ///< Or else they run only when no saved step can.
  bool strays_ = false;             ///< Now and then it takes a step for a new one, or leaves a saved one out.

  std::vector<Present> tasks_;
  std::vector<Answer> answers_;
  strategies::Fair fair_{0};
};

}  // namespace twinrun::search
