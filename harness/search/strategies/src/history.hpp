// The first loud steps of one run, the state that they have led to, and which of them each part of that state needs.
#pragma once

#include <array>
#include <bitset>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "survey.hpp"

namespace twinrun::strategies {

/// Positions in a history: the steps without which something would not be as it is.
using Past = std::bitset<256>;

/// Enough to take a step again in another run.
struct Cue {
  std::uint64_t task;  ///< Its key.
  SiteId site;
  bool is_timer;
  std::uint32_t timer;
  std::uint8_t answer_count = 0;
  std::array<std::uint32_t, 4> answers{};  ///< To its first choices.
};

/// One thing that is true at some point of a run: where a task stands, or what an object holds.
struct Fact {
  std::uint64_t key;  ///< The same in any run, and for any task that stands there.
  detail::TaskIndex task = detail::no_index;
  detail::ObjectIndex object = detail::no_index;
  Past past;
};

/// A step as it would be if it were taken now. Each key tells more than the one before it.
struct Action {
  std::uint64_t place;     ///< Where it is, and whether its object was written since its task last touched that.
  std::uint64_t finding;   ///< That, and what the object holds.
  std::uint64_t sequence;  ///< That, and what its task found in the two steps before.
  detail::TaskIndex task;  ///< `no_index` for a timer.
  detail::ObjectIndex object;
  Past past;

  /// The facts of its own task and object are part of it already.
  bool meets(const Fact& fact) const {
    return fact.task != detail::no_index ? fact.task != task : fact.object != object;
  }
  /// The same step, with that answer to its next choice.
  Action answered(std::size_t answer) const;
};

class History {
 public:
  explicit History(const Survey& survey) : survey_(survey) {}

  void begin();
  /// At each pick: takes in what the latest step did.
  void catch_up(const detail::World& world);
  /// Notes that its task stands before this step.
  Action offer(const detail::Step& step, SiteId site);
  void take(const detail::World& world, const detail::Step& step, SiteId site);
  void answer(std::size_t option);

  void list_facts(const detail::World& world, std::vector<Fact>& facts) const;
  /// It grows while the run goes on.
  std::shared_ptr<const std::vector<Cue>> cues() const { return cues_; }
  bool is_full() const { return cues_->size() >= Past().size(); }

 private:
  struct Touch {
    detail::ObjectIndex object;
    std::size_t position;
  };
  struct TaskState {
    Past past;
    std::uint64_t place = 0;  ///< 0 before its first loud step and after its end.
    std::uint64_t found = 0;  ///< In its last two steps.
    std::uint64_t found_last = 0;
    detail::ObjectIndex changed = detail::no_index;  ///< The object of its next step, if that was written meanwhile.
    std::vector<Touch> touches{};                    ///< Its latest of each object.

    void find(std::uint64_t key);
  };
  struct ObjectState {
    Past past;
    std::uint64_t holds = 0;  ///< An atomic's value, or else the place that last wrote it. 0 if it is as it was made.
    std::size_t written_at = 0;
  };

  void spread_past(const detail::Footprint& footprint, bool has_written);
  std::uint64_t key_of(std::int64_t value);

  const Survey& survey_;
  std::shared_ptr<std::vector<Cue>> cues_ = std::make_shared<std::vector<Cue>>();
  std::vector<TaskState> tasks_;
  std::vector<ObjectState> objects_;
  std::vector<detail::ObjectIndex> written_;
  std::vector<std::int64_t> large_values_;
  /// Which tasks a cancellation reaches is not known, so all later steps count as needing it.
  Past cancellations_;

  // Of the step under way.
  detail::Step step_{};
  SiteId site_ = no_site;
  bool is_loud_ = false;
  std::uint64_t answers_ = 0;
};

Cue cue_of(const detail::World& world, const detail::Step& step, SiteId site);

}  // namespace twinrun::strategies
