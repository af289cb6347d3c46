// Ways to change earlier runs so that they would cover something new. Runs of any tactic can give them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include <twinrun/backend/random.hpp>

#include "history.hpp"

namespace twinrun::strategies {

/// One change to a run: the step at `reader` is to come right after the one at `writer`, or to get another answer.
struct RunChange {
  static constexpr std::size_t no_writer = SIZE_MAX;

  std::size_t reader = 0;
  std::size_t writer = no_writer;  ///< None if the reader need not wait for any step that it does not depend on.
  std::optional<std::size_t> answer{};
  Sighting sighting{};  ///< What the reader should then make.
};

/// Take the `first` of a run's steps again, in their order, and then make the change.
struct Lead {
  std::shared_ptr<const std::vector<Cue>> run;
  Bits first;
  RunChange change;
  /// Set if the sighting would be new on this course, so that the rest of the run is to be kept too. If not, it would
  /// be new after `past`, and `first` is no more than it takes to get there.
  std::optional<CourseId> course;
  Bits past;
  std::uint64_t novelty = 0;  ///< When it was last worked out. It seldom rises.
};

class Leads {
 public:
  explicit Leads(Survey& survey) : survey_(survey), history_(survey, coverage_) {}

  History& history() { return history_; }
  /// From the history of the run that has just ended.
  void gather(detail::Random& random);
  /// Makes the most promising lead the current one, and counts it as tried. False if there is none.
  bool advance();
  /// Valid until the next `gather`.
  const Lead& current() const { return leads_[current_]; }

 private:
  void list_writes();
  /// `writes` are the positions of all writes to one thing that the reader reads.
  void consider_writers(std::size_t reader, std::span<const std::size_t> writes, detail::Random& random);
  void consider_writer(std::size_t reader, std::size_t writer, std::span<const std::size_t> writes);
  void consider_answers(std::size_t reader, detail::Random& random);
  /// The reader has to go before the `overtaken` steps.
  void consider(const RunChange& change, std::span<const std::size_t> overtaken);
  /// Null if the lead that it would replace is better.
  Lead* claim_place(const Sighting& sighting, bool keeps_course, std::uint64_t novelty);
  Bits steps_unaffected(const RunChange& change, std::span<const std::size_t> overtaken) const;
  std::uint64_t novelty_of(const Lead& lead) const;
  const std::shared_ptr<const std::vector<Cue>>& cues();

  const Survey& survey_;
  Coverage coverage_;
  History history_;
  std::vector<Lead> leads_;  ///< The best of each kind for each sighting.
  std::size_t current_ = 0;

  // Of the latest run.
  CourseId course_ = 0;
  std::shared_ptr<const std::vector<Cue>> cues_;
  std::vector<std::vector<std::size_t>> writes_;  ///< By object.
  std::vector<std::size_t> interruptions_;
};

}  // namespace twinrun::strategies
