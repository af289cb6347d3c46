#include "counterparts.hpp"

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <span>
#include <utility>
#include <vector>

namespace twinrun::search {
namespace {

/// The work grows with the square of these. What lies beyond them counts as unchanged.
constexpr std::size_t most_names_paired = 256;
constexpr std::size_t most_steps_aligned = 1000;

using Deeds = std::vector<const trace::Event*>;

/// What one task did, or what was done to one object.
struct Habits {
  std::string name;
  Deeds deeds;
  std::map<std::string, std::int64_t> traits{};
};

/// In order of first appearance.
std::vector<Habits> habits_by(const trace::Trace& events, std::string trace::Event::* field) {
  std::vector<Habits> all;
  std::map<std::string_view, std::size_t> positions;
  for (const trace::Event& event : events) {
    const std::string& name = event.*field;
    const bool names_task = field == &trace::Event::object && !name.contains('#');
    if (event.op == trace::Op::wake || event.op == trace::Op::timer || names_task) continue;
    if (!positions.contains(name) && all.size() == most_names_paired) continue;
    const auto [position, is_new] = positions.try_emplace(name, all.size());
    if (is_new) all.push_back({name, {}});
    Deeds& deeds = all[position->second].deeds;
    if (deeds.size() < most_steps_aligned) deeds.push_back(&event);
  }
  return all;
}

/// Each operation counts alone, with its user and with its value. That it occurs counts for more than how often.
void add_traits(std::vector<Habits>& all, const std::function<std::string(const trace::Event&)>& user_of) {
  for (Habits& habits : all) {
    for (const trace::Event* deed : habits.deeds) {
      const std::string op(to_string(deed->op));
      for (const std::string& trait : {op, op + " by " + user_of(*deed), op + " of " + deed->value}) {
        std::int64_t& weight = habits.traits[trait];
        weight += weight == 0 ? 4 : 1;
      }
    }
  }
}

/// What `spawn` shows of each task: its name or its function.
void add_titles(std::vector<Habits>& tasks, const trace::Trace& events) {
  for (const trace::Event& event : events) {
    if (event.op != trace::Op::spawn || event.value.empty()) continue;
    const auto child = std::ranges::find(tasks, event.object, &Habits::name);
    if (child != tasks.end()) child->traits["called " + event.value] = 16;
  }
}

/// Up to 1,000. The present run may have gone further than the saved one, so what only it did counts for less.
std::int64_t likeness(const Habits& saved, const Habits& present) {
  std::int64_t common = 0;
  std::int64_t all_saved = 0;
  std::int64_t all_present = 0;
  for (const auto& [trait, weight] : saved.traits) {
    const auto other = present.traits.find(trait);
    common += other == present.traits.end() ? 0 : std::min(weight, other->second);
    all_saved += weight;
  }
  for (const auto& [trait, weight] : present.traits) all_present += weight;
  return 1000 * common / (all_saved + (all_present - common) / 2);
}

/// Each name's place among its siblings: `main.10` comes after `main.9`.
std::vector<std::int64_t> ordinals_of(const std::vector<Habits>& all) {
  std::vector<std::int64_t> ordinals;
  for (const Habits& habits : all) {
    std::int64_t ordinal = 0;
    for (const char letter : habits.name)
      ordinal = letter < '0' || letter > '9' ? 0 : (ordinal * 10 + letter - '0') % 100'000;
    ordinals.push_back(ordinal);
  }
  return ordinals;
}

/// The most alike first.
Counterparts::Names pair_up(const std::vector<Habits>& saved, const std::vector<Habits>& present, unsigned doubt,
                            detail::Random& random) {
  const std::vector<std::int64_t> saved_ordinals = ordinals_of(saved);
  const std::vector<std::int64_t> present_ordinals = ordinals_of(present);
  std::vector<std::tuple<std::int64_t, std::size_t, std::size_t>> pairs;
  for (std::size_t was = 0; was < saved.size(); ++was) {
    for (std::size_t is = 0; is < present.size(); ++is) {
      const bool is_first_task = saved[was].name == trace::first_task;
      if (is_first_task != (present[is].name == trace::first_task)) continue;
      const std::int64_t alike = likeness(saved[was], present[is]);
      if (alike == 0 && !is_first_task) continue;
      const std::int64_t shift = std::min<std::int64_t>(std::abs(saved_ordinals[was] - present_ordinals[is]), 8);
      const std::int64_t bonus = (saved[was].name == present[is].name ? 10 : 0) - 10 * shift;
      pairs.emplace_back(alike + bonus + static_cast<std::int64_t>(random.below(2U << doubt)), was, is);
    }
  }
  std::ranges::sort(pairs, std::greater());

  Counterparts::Names names;
  std::vector<bool> is_taken(saved.size());
  for (const auto& [score, was, is] : pairs) {
    if (!is_taken[was]) is_taken[was] = names.try_emplace(present[is].name, saved[was].name).second;
  }
  for (const Habits& habits : present) names.try_emplace(habits.name, "");
  return names;
}

/// The heaviest subsequence that the two have in common, as pairs of a saved and a present position.
std::vector<std::pair<std::size_t, std::size_t>> align(const Deeds& saved, const Deeds& present,
                                                       const Counterparts::Names& objects, unsigned doubt,
                                                       detail::Random& random) {
  std::vector<std::uint32_t> luck(saved.size() + present.size());
  for (std::uint32_t& each : luck) each = random.below(1 + 6 * doubt);
  const std::size_t width = present.size() + 1;
  std::vector<std::uint32_t> best((saved.size() + 1) * width);
  for (std::size_t is = present.size(); is-- > 0;) {
    const trace::Event& step = *present[is];
    const std::string object = saved_name(objects, step.object);
    for (std::size_t was = saved.size(); was-- > 0;) {
      const trace::Event& old = *saved[was];
      const std::size_t at = was * width + is;
      best[at] = std::max(best[at + 1], best[at + width]);
      if (old.op != step.op || (old.object.contains('#') && old.object != object)) continue;
      const std::uint32_t weight = 64 + luck[was] + luck[saved.size() + is] + (old.value == step.value ? 3 : 0) +
                                   (old.place == step.place ? 4 : 0);
      best[at] = std::max(best[at], best[at + width + 1] + weight);
    }
  }

  std::vector<std::pair<std::size_t, std::size_t>> pairs;
  for (std::size_t at = 0; best[at] != 0;) {
    const std::size_t stride = best[at] == best[at + width] ? width : best[at] == best[at + 1] ? 1 : width + 1;
    if (stride > width) pairs.emplace_back(at / width, at % width);
    at += stride;
  }
  return pairs;
}

/// What comes after the last pair was not reached in one of the runs, and so says nothing.
void note_edits(Counterparts& found, const Habits& saved, const Habits& present,
                std::span<const std::pair<std::size_t, std::size_t>> pairs) {
  const auto statement = [&](std::size_t at) {
    return Counterparts::Statement(present.name, present.deeds[at]->op, present.deeds[at]->place.line);
  };
  std::size_t was = 0;
  std::size_t is = 0;
  for (const auto& [kept_saved, kept_present] : pairs) {
    for (const trace::Event& kept = *saved.deeds[kept_saved]; was < kept_saved; ++was) {
      if (saved.deeds[was]->op == kept.op && saved.deeds[was]->object == kept.object)
        found.removed.insert(saved.deeds[was]);
    }
    for (; is < kept_present; ++is) found.inserted.insert(statement(is));
    ++was;
    ++is;
  }
  // In a loop, one match is enough to show that a statement is an old one.
  for (const auto& pair : pairs) found.inserted.erase(statement(pair.second));
}

}  // namespace

std::string saved_name(const Counterparts::Names& names, const std::string& present) {
  const auto found = names.find(present);
  return found == names.end() ? present : found->second;
}

Counterparts find_counterparts(const trace::Trace& saved, const trace::Trace& present, unsigned doubt,
                               detail::Random& random) {
  Counterparts found;
  std::vector<Habits> saved_tasks = habits_by(saved, &trace::Event::task);
  std::vector<Habits> present_tasks = habits_by(present, &trace::Event::task);
  const auto nobody = [](const trace::Event&) { return std::string(); };
  add_traits(saved_tasks, nobody);
  add_traits(present_tasks, nobody);
  add_titles(saved_tasks, saved);
  add_titles(present_tasks, present);
  found.tasks = pair_up(saved_tasks, present_tasks, doubt, random);

  std::vector<Habits> saved_objects = habits_by(saved, &trace::Event::object);
  std::vector<Habits> present_objects = habits_by(present, &trace::Event::object);
  add_traits(saved_objects, [](const trace::Event& event) { return event.task; });
  add_traits(present_objects, [&](const trace::Event& event) { return saved_name(found.tasks, event.task); });
  found.objects = pair_up(saved_objects, present_objects, doubt, random);

  for (const Habits& task : present_tasks) {
    const auto old = std::ranges::find(saved_tasks, found.tasks[task.name], &Habits::name);
    if (old == saved_tasks.end()) continue;
    note_edits(found, *old, task, align(old->deeds, task.deeds, found.objects, doubt, random));
  }
  return found;
}

}  // namespace twinrun::search
