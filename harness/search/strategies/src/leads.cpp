#include "leads.hpp"

#include <algorithm>

namespace twinrun::strategies {
namespace {

/// In one run. Beyond this, each reader is paired with a sample of the writes.
constexpr std::size_t most_pairs = 512;
constexpr std::size_t most_answers = 4;
constexpr std::uint32_t runs_of_a_common_course = 48;

}  // namespace

void Leads::gather(detail::Random& random) {
  course_ = coverage_.count_run(history_.sightings(), history_.marks());
  // A common course has given most of its leads.
  if (coverage_.runs_on(course_) > runs_of_a_common_course && random.below(3) != 0) return;
  cues_.reset();
  list_writes();
  const auto entries = history_.entries();
  for (std::size_t reader = 0; reader < entries.size(); ++reader) {
    const History::Entry& entry = entries[reader];
    if (survey_[entry.cue.site].quiet) continue;
    consider_answers(reader, random);
    if (entry.cue.is_timer) {
      consider_writer(reader, RunChange::no_writer, {});
    } else {
      consider_writers(reader, interruptions_, random);
    }
    for (const detail::ObjectIndex object : entry.objects) {
      if (object == detail::no_index) break;
      consider_writer(reader, RunChange::no_writer, writes_[object]);
      consider_writers(reader, writes_[object], random);
    }
  }
}

void Leads::list_writes() {
  interruptions_.clear();
  for (auto& writes : writes_) writes.clear();
  const auto entries = history_.entries();
  for (std::size_t at = 0; at < entries.size(); ++at) {
    if (entries[at].interrupts) interruptions_.push_back(at);
    for (const detail::ObjectIndex object : entries[at].objects) {
      if (object == detail::no_index) break;
      if (writes_.size() <= object) writes_.resize(object + 1);
      if (entries[at].writes) writes_[object].push_back(at);
    }
  }
}

void Leads::consider_writers(std::size_t reader, std::span<const std::size_t> writes, detail::Random& random) {
  const std::size_t most = 1 + most_pairs / history_.entries().size();
  for (std::size_t drawn = 0; drawn < std::min(most, writes.size()); ++drawn) {
    consider_writer(reader, writes[writes.size() <= most ? drawn : random.below(writes.size())], writes);
  }
}

void Leads::consider_writer(std::size_t reader, std::size_t writer, std::span<const std::size_t> writes) {
  const auto entries = history_.entries();
  const bool has_writer = writer != RunChange::no_writer;
  if (writer == reader || (has_writer && entries[writer].before.steps.has(reader))) return;
  // A write that the reader's task depends on anyway cannot be moved up to the reader, so later writes have to wait.
  const Bits& needed = entries[reader].before.steps;
  const bool moves_writer = has_writer && !needed.has(writer);
  const std::span overtaken(moves_writer ? writes.end()
                            : has_writer ? std::ranges::upper_bound(writes, writer)
                                         : writes.begin(),
                            writes.end());
  if (std::ranges::any_of(overtaken, [&](std::size_t write) { return needed.has(write); })) return;
  const SiteVisit& visit = entries[reader].visit;
  SiteVisit source = has_writer ? entries[writer].visit : SiteVisit();
  if (has_writer && entries[writer].interrupts) {
    if (reader >= entries[writer].until) return;
    source = as_interruption(source, visit);
  }
  const Sighting sighting = coverage_.sighting_of(survey_, visit, source);
  consider({.reader = reader, .writer = moves_writer ? writer : RunChange::no_writer, .sighting = sighting}, overtaken);
}

void Leads::consider_answers(std::size_t reader, detail::Random& random) {
  const History::Entry& entry = history_.entries()[reader];
  for (std::size_t drawn = 0; drawn < std::min(most_answers, entry.options); ++drawn) {
    const std::size_t answer = entry.options <= most_answers ? drawn : random.below(entry.options);
    consider({.reader = reader, .answer = answer, .sighting = coverage_.sighting_of(survey_, entry.cue.site, answer)},
             {});
  }
}

void Leads::consider(const RunChange& change, std::span<const std::size_t> overtaken) {
  const auto entries = history_.entries();
  const Past& before = entries[change.reader].before;
  const Past& before_writer = change.writer == RunChange::no_writer ? before : entries[change.writer].before;
  const Bits past = before.sightings | before_writer.sightings;
  for (const bool keeps_course : {false, true}) {
    const std::uint64_t novelty =
        keeps_course ? coverage_.novelty_on(change.sighting, course_) : coverage_.novelty_after(change.sighting, past);
    Lead* lead = novelty == 0 ? nullptr : claim_place(change.sighting, keeps_course, novelty);
    if (lead == nullptr) continue;
    // Which options a step has depends on what it finds.
    const Bits& needed = change.answer ? entries[change.reader].causes : before.steps;
    *lead = {.run = cues(),
             .first = needed | before_writer.steps,
             .change = change,
             .course = keeps_course ? std::optional(course_) : std::nullopt,
             .past = past,
             .novelty = novelty};
    if (keeps_course) lead->first |= steps_unaffected(change, overtaken);
  }
}

Lead* Leads::claim_place(const Sighting& sighting, bool keeps_course, std::uint64_t novelty) {
  const SightingId id = sighting.of_round != no_sighting ? sighting.of_round : sighting.of_site;
  const std::size_t place = 2 * id + (keeps_course ? 1 : 0);
  if (leads_.size() <= place) leads_.resize(place + 1);
  Lead& holder = leads_[place];
  if (holder.novelty > novelty) holder.novelty = novelty_of(holder);
  return holder.novelty <= novelty ? &holder : nullptr;
}

/// Those before the reader or the writer that need not wait for either of them, nor for an overtaken step.
Bits Leads::steps_unaffected(const RunChange& change, std::span<const std::size_t> overtaken) const {
  const bool has_writer = change.writer != RunChange::no_writer;
  Bits postponed;
  postponed.add(change.reader);
  if (has_writer) postponed.add(change.writer);
  for (const std::size_t step : overtaken) postponed.add(step);
  Bits unaffected;
  for (std::size_t at = 0; at < std::max(change.reader, has_writer ? change.writer : 0); ++at) {
    if (!history_.entries()[at].causes.overlaps(postponed)) unaffected.add(at);
  }
  return unaffected;
}

const std::shared_ptr<const std::vector<Cue>>& Leads::cues() {
  if (cues_) return cues_;
  std::vector<Cue> cues;
  cues.reserve(history_.entries().size());
  for (const History::Entry& entry : history_.entries()) cues.push_back(entry.cue);
  return cues_ = std::make_shared<const std::vector<Cue>>(std::move(cues));
}

std::uint64_t Leads::novelty_of(const Lead& lead) const {
  return lead.course ? coverage_.novelty_on(lead.change.sighting, *lead.course)
                     : coverage_.novelty_after(lead.change.sighting, lead.past);
}

bool Leads::advance() {
  std::uint64_t top = 0;
  for (std::size_t at = 0; at < leads_.size(); ++at) {
    Lead& lead = leads_[at];
    if (lead.novelty > top) lead.novelty = novelty_of(lead);
    if (lead.novelty <= top) continue;
    top = lead.novelty;
    current_ = at;
  }
  if (top == 0) {
    coverage_.start_over();
    return false;
  }
  Lead& lead = leads_[current_];
  lead.novelty = 0;
  lead.course ? coverage_.cover_on(lead.change.sighting, *lead.course)
              : coverage_.cover_after(lead.change.sighting, lead.past);
  coverage_.count_try(lead.change.sighting);
  return true;
}

}  // namespace twinrun::strategies
