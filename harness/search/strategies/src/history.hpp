// The first loud steps of one run, with what each of them depended on.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "coverage.hpp"

namespace twinrun::strategies {

/// All that led up to some point of a run.
struct Past {
  Bits steps;  ///< Positions in the history.
  Bits sightings;

  Past& operator|=(const Past& other) {
    steps |= other.steps;
    sightings |= other.sightings;
    return *this;
  }
};

/// Enough to take a step again in another run.
struct Cue {
  std::uint64_t task;  ///< Its key.
  SiteId site;
  bool is_timer;
  bool was_taken = true;  ///< If not, it marks where a timer was armed, so that a lead can fire it.
  std::uint8_t answer_count = 0;
  std::array<std::uint32_t, 4> answers{};  ///< To its first choices.
};

/// What matters of an interruption is not which one it was, but which of the reader's rounds it came before.
inline SiteVisit as_interruption(const SiteVisit& writer, const SiteVisit& reader) {
  return {writer.task, writer.site, reader.round};
}

class History {
 public:
  /// Quiet ones included, though they get no entry.
  static constexpr std::size_t most_steps = 4 * Bits::capacity;

  struct Entry {
    Cue cue;
    SiteVisit visit;
    std::array<detail::ObjectIndex, 4> objects;  ///< The first of them, and then `no_index`.
    bool writes;
    Past before;                   ///< What it took for the task to stand here, or for the timer to be armed.
    Bits causes{};                 ///< Those steps, the ones that led to what it found, and itself.
    std::size_t options = 0;       ///< Of its first choice.
    bool interrupts = false;       ///< It is a cancellation, or the timer of a timeout.
    std::size_t until = SIZE_MAX;  ///< Of an armed timer: the first position at which it could no longer fire.
  };

  History(Survey& survey, Coverage& coverage) : survey_(survey), coverage_(coverage) {}

  void begin();
  /// At each pick, before the survey hears of it.
  void take(const detail::World& world, const detail::Step& step, SiteId site);
  void answer(const detail::Choice& choice, std::size_t option);

  std::span<const Entry> entries() const { return entries_; }
  const Bits& sightings() const { return made_; }
  const Bits& marks() const { return marks_; }
  /// It holds no more steps, though the run may go on.
  bool is_full() const { return entries_.size() >= Bits::capacity || steps_ > most_steps; }

 private:
  struct ArmedTimer {
    std::uint32_t timer;
    std::size_t last_offered;
    std::size_t entry;
  };
  struct TaskHistory {
    Past past;
    std::size_t interruptions = 0;    ///< How many there had been at its latest step.
    std::vector<SiteVisit> visits{};  ///< Its latest at each site.
    std::vector<ArmedTimer> timers{};
  };
  struct ObjectHistory {
    Past past;
    SiteVisit writer;
  };

  void finish_step(const detail::World& world);
  void note_timers(const detail::World& world);
  void add_entry(const detail::World& world, const detail::Step& step, SiteId site);
  Entry& new_entry(const detail::World& world, const detail::Step& step, const SiteVisit& visit, const Past& before);
  void sight(const SiteVisit& reader, const ObjectHistory& object);
  void add(const Sighting& sighting);
  ObjectHistory& history_of(detail::ObjectIndex object);

  Survey& survey_;
  Coverage& coverage_;
  std::vector<Entry> entries_;
  std::vector<TaskHistory> tasks_;
  std::vector<ObjectHistory> objects_;
  /// Which tasks a cancellation reaches is not known, so it counts as a write that every task then reads.
  ObjectHistory interruption_;
  std::size_t interruptions_ = 0;
  Bits made_;
  Bits marks_;
  std::size_t steps_ = 0;

  // Of the step under way.
  detail::TaskIndex task_ = 0;
  trace::Op op_ = trace::Op::yield;
  Past past_;
  bool has_entry_ = false;
};

}  // namespace twinrun::strategies
