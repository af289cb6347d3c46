// What the runs so far have covered, and how much a run would add.
//
// A *sighting* is one site finding an object as another site left it. A strategy sees no values, so the sightings that
// led up to a step stand for all that its task can know. A *course* is the set of sites that a whole run reached,
// and how often.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "bits.hpp"
#include "survey.hpp"

namespace twinrun::strategies {

/// One time that a task came to a site.
struct SiteVisit {
  detail::TaskIndex task = detail::no_index;
  SiteId site = no_site;
  std::uint32_t round = 0;  ///< How often that task had been there before.
};

/// What a visit adds to the course of its run. Those of a large program share marks.
inline std::size_t mark_of(const SiteVisit& visit) {
  return (visit.site + 67 * std::min(visit.round, 7U)) % Bits::capacity;
}

using SightingId = std::uint16_t;
using CourseId = std::uint32_t;

/// Every past holds this, so that a sighting is new until it has been made once.
inline constexpr SightingId no_sighting = 0;

struct Sighting {
  SightingId of_site = no_sighting;
  SightingId of_round = no_sighting;  ///< Also says which of its writes it was, if the writer is in a loop.

  std::array<SightingId, 2> ids() const { return {of_site, of_round}; }
};

class Coverage {
 public:
  Sighting sighting_of(const Survey& survey, const SiteVisit& reader, const SiteVisit& writer);
  /// An answer to a choice counts as something that its step found.
  Sighting sighting_of(const Survey& survey, SiteId site, std::size_t answer);

  /// Zero if `sighting` has followed each of those in `past` before. Otherwise higher for rarer ones.
  std::uint64_t novelty_after(const Sighting& sighting, const Bits& past) const;
  /// Zero if it has been made on this course before. Otherwise higher for a course through rarer sites.
  std::uint64_t novelty_on(const Sighting& sighting, CourseId course) const;

  void cover_after(const Sighting& sighting, const Bits& past);
  void cover_on(const Sighting& sighting, CourseId course);
  /// A try counts like a run that made it, or the sightings that cannot be made would always look the rarest.
  void count_try(const Sighting& sighting);
  /// Given all the sightings of a run, and the `mark_of` each of its visits.
  CourseId count_run(const Bits& made, const Bits& marks);
  std::uint32_t runs_on(CourseId course) const { return courses_[course].runs; }
  /// Makes everything new again, but remembers what is rare.
  void start_over();

 private:
  struct Tally {
    SiteId site = no_site;
    bool is_of_round = false;
    std::uint32_t interest = 0;
    std::uint32_t runs = 0;
    Bits followed{};
  };
  struct SiteTally {
    bool loops = false;
    std::array<std::uint32_t, 2> sightings{};  ///< How many it has, of sites and of rounds.
  };
  struct Course {
    Bits marks;
    Bits made{};
    std::uint32_t runs = 0;
    std::uint64_t weight = 0;
  };
  struct Cached {
    std::uint64_t key = 0;
    Sighting sighting;
  };

  SightingId intern(const Survey& survey, SiteId site, bool is_of_round, std::uint64_t key);
  SiteTally& tally_of(SiteId site);
  void weigh(SightingId id);
  void weigh(Course& course) const;

  std::vector<Tally> tallies_{1};
  std::array<std::uint32_t, Bits::capacity> weights_{};
  std::unordered_map<std::uint64_t, SightingId> by_key_;
  std::array<Cached, 1024> cache_{};
  std::vector<SiteTally> sites_;

  std::vector<Course> courses_;
  std::unordered_map<std::uint64_t, CourseId> by_marks_;
  std::array<std::uint64_t, Bits::capacity> runs_through_{};  ///< By mark.
  std::uint64_t runs_ = 0;
};

}  // namespace twinrun::strategies
