#include "coverage.hpp"

#include <algorithm>
#include <bit>

namespace twinrun::strategies {
namespace {

constexpr std::uint32_t rounds_told_apart = 15;
constexpr std::size_t answers_told_apart = 16;
constexpr std::size_t most_courses = 4096;
/// Of having been made at all, against the weight of having followed some other sighting.
constexpr std::uint32_t weight_of_a_first = 1 << 16;

/// How likely it is that what an operation finds changes what its task does.
std::uint32_t interest_of(trace::Op op) {
  using enum trace::Op;
  if (op == store || op == add || op == sub) return 2;
  return op == lock ? 4 : 8;
}

}  // namespace

Coverage::SiteTally& Coverage::tally_of(SiteId site) {
  if (sites_.size() <= site) sites_.resize(site + 1);
  return sites_[site];
}

Sighting Coverage::sighting_of(const Survey& survey, const SiteVisit& reader, const SiteVisit& writer) {
  const bool loops = writer.site != no_site && (tally_of(writer.site).loops |= writer.round > 0);
  const std::uint64_t round = loops ? std::min(writer.round + 1, rounds_told_apart) : 0;
  const std::uint64_t is_own = reader.task == writer.task ? 1 : 0;
  const std::uint64_t sites = std::uint64_t{reader.site + 1} << 32 | std::uint64_t{writer.site + 1} << 5 | is_own << 4;
  Cached& cached = cache_[(sites | round) * 0x9e3779b97f4a7c15 >> 54];
  if (cached.key != (sites | round)) {
    cached.key = sites | round;
    cached.sighting.of_site = intern(survey, reader.site, false, sites);
    cached.sighting.of_round = loops ? intern(survey, reader.site, true, cached.key) : no_sighting;
  }
  return cached.sighting;
}

Sighting Coverage::sighting_of(const Survey& survey, SiteId site, std::size_t answer) {
  const std::uint64_t key = std::uint64_t{site + 1} << 32 | 1U << 31 | answer % answers_told_apart;
  return {intern(survey, site, false, key)};
}

SightingId Coverage::intern(const Survey& survey, SiteId site, bool is_of_round, std::uint64_t key) {
  if (const auto found = by_key_.find(key); found != by_key_.end()) return found->second;
  // Rounds must not crowd out the sites that show up late.
  if (tallies_.size() >= (is_of_round ? Bits::capacity * 3 / 4 : Bits::capacity)) return no_sighting;
  const auto id = static_cast<SightingId>(tallies_.size());
  tallies_.push_back({site, is_of_round, interest_of(survey[site].op)});
  ++tally_of(site).sightings[is_of_round];
  weigh(id);
  return by_key_[key] = id;
}

/// A site's sightings share its weight, so that a busy counter or lock counts for no more than a quiet flag.
void Coverage::weigh(SightingId id) {
  if (id == no_sighting) return;
  const Tally& tally = tallies_[id];
  const std::uint64_t siblings = sites_[tally.site].sightings[tally.is_of_round];
  const std::uint64_t share = tally.is_of_round ? 3 * (siblings + 2) : siblings;
  weights_[id] = 1 + (tally.interest << 16) / ((std::uint64_t{tally.runs} + 1) * share);
}

/// Each mark adds the share of runs that missed it. So a course that joins two rare branches beats either.
void Coverage::weigh(Course& course) const {
  std::uint64_t misses = 0;
  course.marks.for_each([&](std::size_t mark) { misses += runs_ - runs_through_[mark]; });
  course.weight = (misses << 20) / runs_ / (course.runs + 32);
}

std::uint64_t Coverage::novelty_after(const Sighting& sighting, const Bits& past) const {
  std::uint64_t novelty = 0;
  for (const SightingId id : sighting.ids()) {
    if (id == no_sighting) continue;
    std::uint32_t rarest = 0;
    past.for_each(
        [&](std::size_t other) {
          rarest = std::max(rarest, other == no_sighting ? weight_of_a_first : weights_[other]);
        },
        tallies_[id].followed);
    novelty += std::uint64_t{rarest} * weights_[id];
  }
  return novelty;
}

std::uint64_t Coverage::novelty_on(const Sighting& sighting, CourseId course) const {
  std::uint64_t weight = 0;
  for (const SightingId id : sighting.ids()) weight += courses_[course].made.has(id) ? 0 : weights_[id];
  return weight * courses_[course].weight;
}

void Coverage::cover_after(const Sighting& sighting, const Bits& past) {
  for (const SightingId id : sighting.ids()) tallies_[id].followed |= past;
}

void Coverage::cover_on(const Sighting& sighting, CourseId course) {
  for (const SightingId id : sighting.ids()) courses_[course].made.add(id);
}

void Coverage::count_try(const Sighting& sighting) {
  for (const SightingId id : sighting.ids()) {
    ++tallies_[id].runs;
    weigh(id);
  }
}

CourseId Coverage::count_run(const Bits& made, const Bits& marks) {
  ++runs_;
  made.for_each([&](SightingId id) {
    ++tallies_[id].runs;
    weigh(id);
  });
  marks.for_each([&](std::size_t mark) { ++runs_through_[mark]; });

  const std::uint64_t key = marks.hash();
  if (courses_.size() < most_courses && by_marks_.try_emplace(key, courses_.size()).second) courses_.push_back({marks});
  const auto known = by_marks_.find(key);
  const CourseId id = known == by_marks_.end() ? key % most_courses : known->second;
  ++courses_[id].runs;
  courses_[id].made |= made;
  weigh(courses_[id]);
  // The others' weights drift ever more slowly.
  if (std::has_single_bit(runs_)) {
    for (Course& course : courses_) weigh(course);
  }
  return id;
}

void Coverage::start_over() {
  for (Tally& tally : tallies_) tally.followed = {};
  for (Course& course : courses_) course.made = {};
}

}  // namespace twinrun::strategies
