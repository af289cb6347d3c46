#include "outline.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cctype>
#include <map>
#include <ranges>
#include <tuple>
#include <utility>

#include <twinrun/trace/composite.hpp>

#include "topics.hpp"

namespace twinrun::reports {
namespace {

using trace::Op;

constexpr std::size_t longest_unfolded = 40;
constexpr std::size_t longest_round = 12;
constexpr std::size_t fewest_rounds = 3;
/// Where it is not known when an endless loop began, so many of the last steps are taken to be part of it.
constexpr std::size_t steps_in_loop = 40;
/// A row of a worse rank is left out even if there is room: it is far from the failure, and one of many alike.
constexpr unsigned worst_rank_shown = 11;
constexpr unsigned rank_of_far_step = 7;
constexpr unsigned no_rank = UINT32_MAX;
/// The latest so many of the network's mishaps rank as high as any note.
constexpr std::size_t few_mishaps = 8;
/// So many of the latest notes rank best if they are on a topic of the failure.
constexpr std::size_t most_notes_on_topic = 16;
/// What came before so many firings of timers is old: in a protocol with timeouts, it belongs to earlier rounds.
constexpr std::size_t timers_until_old = 8;
constexpr unsigned rank_of_old_row = 8;
/// A step is rare if its place has taken at most so many, and common if it has taken at least so many.
constexpr std::size_t rare_steps = 3;
constexpr std::size_t common_steps = 16;

bool is_noise(const trace::Event& event, const trace::Labels& labels) {
  if (event.status != trace::Status::ok) return false;
  if (event.op == Op::unlock || event.op == Op::relock) {
    const auto label = labels.find(event.object);
    return label != labels.end() && !trace::composite_kind(label->second).empty();
  }
  return (event.op == Op::check && event.value == "0") || event.op == Op::end_timeout;
}

bool is_at_switch(std::size_t position, std::span<const Switch> switches) {
  return std::ranges::any_of(switches, [position](const Switch& turn) {
    return turn.first == position || (turn.is_tested && turn.second == position);
  });
}

/// 0 for 1, 1 for 2 or 3, 2 for 4 to 7, and so on.
unsigned doublings(std::size_t count) { return static_cast<unsigned>(std::bit_width(count / 2)); }

/// Gives equal keys equal numbers, from 0.
template <class Key>
class Numbering {
 public:
  std::size_t operator()(Key key) { return numbers_.try_emplace(std::move(key), numbers_.size()).first->second; }

 private:
  std::map<Key, std::size_t> numbers_;
};

class Outliner {
 public:
  explicit Outliner(const Failure& failure)
      : failure_(failure), events_(failure.execution.events), switches_(switches_of(failure)) {
    length_ =
        failure.rejected_event ? std::min<std::size_t>(*failure.rejected_event + 1, events_.size()) : events_.size();
    list_rows();
  }

  Outline outline(std::size_t most) && {
    const bool is_endless = failure_.execution.endless || failure_.verdict == Verdict::livelock;
    if (most != SIZE_MAX && is_endless && !failure_.rejected_event) fold_loop();
    const auto count = static_cast<std::size_t>(std::ranges::count(entries_, Fate::shown, &Entry::fate));
    if (most != SIZE_MAX && count > std::min(most, longest_unfolded)) {
      rank_rows();
      fold_repeats();
      if (count > most) keep_best(most);
    }
    return collect();
  }

 private:
  enum class Fate : std::uint8_t { shown, folded, left_out };

  struct Entry {
    Row row;
    std::size_t site = 0;    ///< The same for one operation at one place, or for notes that differ only in numbers.
    std::size_t action = 0;  ///< The same for one site, task, object and status.
    unsigned distance =
        Causes::unrelated;  ///< As in Causes. A note has that of the nearer of its task's steps before and after it.
    unsigned rank = 0;      ///< The lower, the more it tells.
    Fate fate = Fate::shown;
  };

  void list_rows() {
    Numbering<std::tuple<std::string, std::uint32_t, std::optional<Op>>> sites;
    Numbering<std::tuple<std::size_t, std::string_view, std::string_view, trace::Status>> actions;
    const std::vector<trace::Note>& notes = failure_.execution.notes;
    auto note = notes.begin();
    for (std::size_t at = 0; at <= length_; ++at) {
      for (; note != notes.end() && note->position <= failure_.dropped_events + at; ++note) {
        if (note->position < failure_.dropped_events) continue;
        std::string words = note->text;
        std::erase_if(words, [](unsigned char letter) { return std::isdigit(letter) != 0; });
        const std::size_t site = sites({std::move(words), 0, std::nullopt});
        entries_.push_back({{at, &*note}, site, actions({site, note->task, "", trace::Status::ok})});
      }
      if (at == length_) break;
      const trace::Event& event = events_[at];
      const bool matters = is_at_switch(at, switches_);
      if (is_noise(event, failure_.execution.labels) && !matters && at != failure_.rejected_event) continue;
      const std::size_t site = sites({event.place.file, event.place.line, event.op});
      entries_.push_back(
          {{.position = at, .matters = matters}, site, actions({site, event.task, event.object, event.status})});
    }
  }

  /// Tasks go round an endless loop in no fixed order, so each of its actions is shown once, where it first comes.
  void fold_loop() {
    const std::uint64_t dropped = failure_.dropped_events;
    const std::uint64_t start =
        failure_.execution.loop_start.value_or(dropped + length_ - std::min(length_, steps_in_loop));
    std::set<std::size_t> in_loop;
    std::size_t first = entries_.size();
    for (; first > 0; --first) {
      const Entry& entry = entries_[first - 1];
      if (dropped + entry.row.position < start && !in_loop.contains(entry.action)) break;
      in_loop.insert(entry.action);
    }
    // A step that comes only once is still on the way into the loop.
    std::map<std::size_t, std::size_t> counts;
    for (const Entry& entry : std::span(entries_).subspan(first)) ++counts[entry.site];
    while (first < entries_.size() && counts[entries_[first].site] == 1) ++first;
    for (Entry& entry : std::span(entries_).subspan(first)) {
      entry.row.in_loop = true;
      if (in_loop.erase(entry.action) == 0 && !entry.row.matters) entry.fate = Fate::folded;
    }
  }

  /// Where the failure shows, other than in who waits.
  std::vector<std::size_t> symptoms() const {
    if (length_ == 0 || !failure_.execution.waiting.empty()) return {};
    std::vector<std::size_t> loop;
    for (const Entry& entry : entries_) {
      if (entry.row.in_loop && entry.fate == Fate::shown && !entry.row.note) loop.push_back(entry.row.position);
    }
    loop.resize(std::min(loop.size(), longest_round));
    if (!loop.empty()) return loop;
    return {failure_.rejected_event ? length_ - 1 : origin_of_panic(failure_.execution).value_or(length_ - 1)};
  }

  void set_distances(const Causes& causes) {
    const auto spread = [&](auto&& entries) {
      std::map<std::string_view, unsigned> nearest;
      for (Entry& entry : entries) {
        unsigned& distance = nearest.try_emplace(task_of(entry.row, failure_), Causes::unrelated).first->second;
        if (!entry.row.note) distance = causes.distances[entry.row.position];
        entry.distance = std::min(entry.distance, distance);
      }
    };
    spread(entries_);
    spread(entries_ | std::views::reverse);
  }

  /// What is near the failure ranks well, and so does what is rare.
  unsigned rank_of_step(const Entry& entry, unsigned commonness, const Causes& causes) const {
    if (entry.distance == Causes::unrelated) return no_rank;
    const trace::Event& event = events_[entry.row.position];
    const bool is_formality = (event.op == Op::spawn && !causes.tasks.contains(event.object)) ||
                              (event.op == Op::end && !causes.tasks.contains(event.task));
    if (is_formality) return worst_rank_shown + commonness;
    return std::min(entry.distance, rank_of_far_step) + 2 * std::min(entry.distance, commonness);
  }

  /// Notes rank better than steps, since they were written to be read, and since tasks also affect each other through
  /// plain memory, which no step shows.
  static unsigned rank_of_note(const Entry& entry, unsigned commonness, unsigned staleness, bool is_aside) {
    if (entry.distance <= 1) return 1;
    return entry.distance / 6 + std::max(commonness, 2U) - 1 + staleness + (is_aside ? commonness : 0);
  }

  /// The position before which events are old.
  std::size_t end_of_old(std::size_t panic) const {
    std::size_t at = std::min(panic, length_);
    for (std::size_t timers = 0; at > 0 && timers < timers_until_old;) timers += events_[--at].op == Op::timer ? 1 : 0;
    return at;
  }

  std::size_t steps_at_site_of(std::size_t position) const {
    const auto entry = std::ranges::find_if(
        entries_, [&](const Entry& each) { return !each.row.note && each.row.position == position; });
    return entry == entries_.end() ? 0 : at_site_[entry->site];
  }

  /// Nearly any change to a busy loop makes a failure go away, by changing all that follows. So a switch between common
  /// steps only sets the scene if it is old, or if there is one between rare steps.
  std::vector<Switch> main_switches(std::size_t old) const {
    const auto steps_at = [&](const Switch& turn) {
      return std::array{steps_at_site_of(turn.first), steps_at_site_of(turn.second)};
    };
    const bool has_rare = std::ranges::any_of(switches_, [&](const Switch& turn) {
      return turn.is_tested && std::ranges::max(steps_at(turn)) <= rare_steps;
    });
    std::vector<Switch> main = switches_;
    std::erase_if(main, [&](const Switch& turn) {
      return turn.is_tested && std::ranges::min(steps_at(turn)) >= common_steps && (has_rare || turn.second < old);
    });
    return main;
  }

  /// Those of its message, and of the last note of the task that failed.
  std::set<std::string> topics_of_failure(std::size_t panic) const {
    std::set<std::string> topics = topics_of(failure_.execution.message);
    if (length_ == 0 || !failure_.execution.waiting.empty() || entries_.back().row.in_loop) return topics;
    const std::string& task = events_[std::min(panic, length_ - 1)].task;
    for (const Entry& entry : entries_ | std::views::reverse) {
      const trace::Note* note = entry.row.note;
      if (note == nullptr || note->by_network || note->task != task || entry.row.position > panic) continue;
      topics.merge(topics_of(note->text));
      break;
    }
    return topics;
  }

  void rank_steps(const Causes& causes, bool has_main_switch) {
    std::set<std::string_view> objects;
    for (const Entry& entry : entries_) {
      if (!entry.row.note && entry.distance == 0) objects.insert(events_[entry.row.position].object);
    }
    for (Entry& entry : entries_) {
      if (entry.row.note) continue;
      const trace::Event& event = events_[entry.row.position];
      entry.rank = rank_of_step(entry, doublings(at_site_[entry.site]), causes);
      // What those tasks seldom do to those objects is likely to be the other half of a race.
      const bool is_involved =
          causes.tasks.contains(event.task) && event.object.contains('#') && objects.contains(event.object);
      if (is_involved && at_site_[entry.site] <= rare_steps) entry.rank = std::min(entry.rank, 2U);
      if (entry.row.matters && entry.distance != 0) entry.rank = has_main_switch ? no_rank : rank_of_old_row;
    }
  }

  void rank_notes(const Causes& causes, bool has_main_switch, std::size_t panic, std::size_t old) {
    const bool knows_who = has_main_switch || !failure_.execution.waiting.empty() || entries_.back().row.in_loop;
    const std::set<std::string> topics = topics_of_failure(panic);
    const auto is_topic = [&](const std::string& topic) { return topics.contains(topic); };
    std::map<std::size_t, std::size_t> later_alike;
    std::size_t later_mishaps = 0;
    std::size_t later_on_topic = 0;
    for (Entry& entry : entries_ | std::views::reverse) {
      const trace::Note* note = entry.row.note;
      if (note == nullptr) continue;
      const bool is_old = entry.row.position < old;
      if (entry.row.position > panic) {
        entry.rank = no_rank;
      } else if (note->by_network) {
        const std::size_t few = is_old ? rare_steps : few_mishaps;
        entry.rank = ++later_mishaps <= few ? 1 : std::max(2 * doublings(later_mishaps), is_old ? rank_of_old_row : 0);
      } else {
        const bool is_aside = knows_who && !causes.tasks.contains(note->task);
        const std::size_t alike = at_site_[entry.site];
        entry.rank = rank_of_note(entry, doublings(alike), doublings(++later_alike[entry.action]), is_aside);
        if (is_old && alike > rare_steps && entry.distance > 1) entry.rank = std::max(entry.rank, rank_of_old_row + 1);
        if (later_on_topic < most_notes_on_topic && std::ranges::any_of(topics_of(note->text), is_topic)) {
          entry.rank = std::min(entry.rank, ++later_on_topic <= most_notes_on_topic / 2 ? 1U : 3U);
        }
      }
    }
  }

  void rank_rows() {
    at_site_.assign(entries_.size(), 0);
    for (const Entry& entry : entries_) ++at_site_[entry.site];
    const std::size_t panic = origin_of_panic(failure_.execution).value_or(length_);
    const std::size_t old = end_of_old(panic);
    const std::vector<Switch> main = main_switches(old);
    const Causes causes = causes_of(failure_, length_, symptoms(), main);
    set_distances(causes);
    rank_steps(causes, !main.empty());
    rank_notes(causes, !main.empty(), panic, old);
    rank_unlocks();
  }

  /// An unlock says nothing without its lock, so it ranks just behind that at best.
  void rank_unlocks() {
    std::map<std::pair<std::string_view, std::string_view>, unsigned> of_locks;
    for (Entry& entry : entries_) {
      if (entry.row.note) continue;
      const trace::Event& event = events_[entry.row.position];
      unsigned& of_lock = of_locks[{event.task, event.object}];
      if (event.op != Op::unlock && event.op != Op::read_unlock) {
        of_lock = entry.distance == 0 ? 0 : entry.rank;
      } else if (entry.distance != 0) {
        entry.rank = std::max(entry.rank, of_lock == no_rank ? no_rank : of_lock + 1);
      }
    }
  }

  /// How many entries, from `first` on, go round with this period. What is next to the failure or a switch does not.
  std::size_t length_of_repeat(std::size_t first, std::size_t period) const {
    std::size_t last = first;
    for (; last < entries_.size() && entries_[last].distance > 1 && !entries_[last].row.in_loop; ++last) {
      if (last >= first + period && entries_[last].action != entries_[last - period].action) break;
    }
    return (last - first) / period * period;
  }

  void fold_repeats() {
    for (std::size_t first = 0; first < entries_.size();) {
      std::size_t period = 1;
      while (period <= longest_round && length_of_repeat(first, period) < fewest_rounds * period) ++period;
      if (period > longest_round) {
        ++first;
        continue;
      }
      const auto repeat = std::span(entries_).subspan(first, length_of_repeat(first, period));
      const unsigned rank = std::ranges::min(repeat, {}, &Entry::rank).rank;
      for (Entry& entry : repeat) entry.fate = Fate::folded;
      for (Entry& entry : repeat.last(period)) std::tie(entry.fate, entry.rank) = std::pair(Fate::shown, rank);
      repeat.back().row.repeats = repeat.size() / period;
      repeat.back().row.repeated_rows = period;
      first += repeat.size();
    }
  }

  /// A repeat stays or goes as a whole.
  void keep_best(std::size_t most) {
    struct Part {
      std::span<Entry> entries;
      std::size_t rows;
    };
    std::vector<Part> parts;
    for (std::size_t end = entries_.size(); end > 0; end -= parts.back().entries.size()) {
      const Entry& last = entries_[end - 1];
      const std::size_t length = std::max<std::size_t>(last.row.repeats * last.row.repeated_rows, 1);
      const std::size_t rows = last.fate == Fate::shown ? std::max<std::size_t>(last.row.repeated_rows, 1) : 0;
      parts.push_back({std::span(entries_).subspan(end - length, length), rows});
    }
    std::ranges::stable_sort(parts, {}, [](const Part& part) { return part.entries.back().rank; });
    for (const Part& part : parts) {
      if (part.rows == 0) continue;
      if (part.rows <= most && part.entries.back().rank <= worst_rank_shown) {
        most -= part.rows;
        continue;
      }
      for (Entry& entry : part.entries) entry.fate = Fate::left_out;
    }
  }

  Outline collect() const {
    Outline outline;
    std::set<std::size_t> marked;
    for (const Entry& entry : entries_) {
      if (entry.fate == Fate::left_out && !entry.row.note) ++outline.skipped_after;
      if (entry.fate != Fate::shown) continue;
      outline.rows.push_back(entry.row);
      outline.rows.back().skipped_before = std::exchange(outline.skipped_after, 0);
      if (entry.row.matters) marked.insert(entry.row.position);
    }
    for (const Switch& turn : switches_) {
      if (marked.contains(turn.first) && (!turn.is_tested || marked.contains(turn.second)))
        outline.switches.push_back(turn);
    }
    for (Row& row : outline.rows) row.matters = !row.note && is_at_switch(row.position, outline.switches);
    return outline;
  }

  const Failure& failure_;
  const trace::Trace& events_;
  std::vector<Switch> switches_;
  std::size_t length_ = 0;  ///< Events after a rejected one mean nothing.
  std::vector<Entry> entries_;
  std::vector<std::size_t> at_site_;  ///< How many entries each site has.
};

}  // namespace

Outline outline_of(const Failure& failure, std::size_t most_rows) { return Outliner(failure).outline(most_rows); }

const std::string& task_of(const Row& row, const Failure& failure) {
  return row.note ? row.note->task : failure.execution.events[row.position].task;
}

}  // namespace twinrun::reports
