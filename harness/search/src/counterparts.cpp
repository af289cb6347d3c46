#include "counterparts.hpp"

#include <algorithm>
#include <functional>
#include <set>
#include <tuple>
#include <utility>
#include <vector>

#include "align.hpp"

namespace twinrun::search {
namespace {

/// The work grows with the square of these. What lies beyond them counts as unchanged.
constexpr std::size_t most_names_paired = 256;
constexpr std::size_t most_steps_aligned = 1000;
constexpr std::uint64_t least_likeness_when_moved = 400;

using Deeds = std::vector<const trace::Event*>;

/// What one task did, or what was done to one object.
struct Habits {
  std::string name;
  Deeds deeds;
  std::map<std::string, std::int64_t> traits{};
  std::set<std::string> values{};  ///< Each with its operation.
};

/// Nothing for a step on a task.
std::string object_of(const trace::Event& event) { return event.object.contains('#') ? event.object : ""; }

/// Those of one maker or parent are in the order in which it made them.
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
  std::ranges::sort(all, {}, [](const Habits& habits) {
    const std::string_view name = habits.name;
    const std::string_view maker = name.substr(0, name.find_last_of(".#"));
    return std::tuple(maker.size(), maker, name.size(), name);
  });
  return all;
}

/// Each operation counts alone and with its partner: a task or an object. That it occurs counts for more than how
/// often.
void add_traits(std::vector<Habits>& all, const std::function<std::string(const trace::Event&)>& partner_of) {
  for (Habits& habits : all) {
    for (const trace::Event* deed : habits.deeds) {
      const std::string op(to_string(deed->op));
      for (const std::string& trait : {op, op + " with " + partner_of(*deed)}) {
        std::int64_t& weight = habits.traits[trait];
        weight += weight == 0 ? 4 : 1;
      }
      habits.values.insert(op + " " + deed->value);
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

/// Up to 1,000.
std::int64_t likeness(const Habits& saved, const Habits& present) {
  if ((saved.name == trace::first_task) != (present.name == trace::first_task)) return 0;
  std::int64_t common = 0;
  std::int64_t all_saved = 0;
  std::int64_t all_present = 0;
  for (const auto& [trait, weight] : saved.traits) {
    const auto other = present.traits.find(trait);
    common += other == present.traits.end() ? 0 : std::min(weight, other->second);
    all_saved += weight;
  }
  for (const auto& [trait, weight] : present.traits) all_present += weight;
  // Values depend on the schedule too, so they only tell apart what is otherwise alike.
  const std::int64_t values =
      std::ranges::count_if(saved.values, [&](const auto& each) { return present.values.contains(each); });
  return 900 * common / (all_saved + all_present - common) + 100 * values / std::ssize(saved.values);
}

/// An edit mostly keeps the order in which things are made. What is left over may have been moved.
Counterparts::Names pair_up(const std::vector<Habits>& saved, const std::vector<Habits>& present, unsigned doubt,
                            detail::Random& random) {
  std::vector<std::vector<std::uint64_t>> alike(saved.size());
  for (std::size_t was = 0; was < saved.size(); ++was) {
    for (const Habits& habits : present) {
      const std::uint64_t luck = random.below(2U << doubt) + (saved[was].name == habits.name ? 10 : 0);
      const std::uint64_t base = likeness(saved[was], habits);
      alike[was].push_back(base == 0 ? 0 : base + luck);
    }
  }

  Counterparts::Names names;
  const auto pair = [&](std::size_t was, std::size_t is) {
    names.emplace(present[is].name, saved[was].name);
    std::ranges::fill(alike[was], 0);
    for (auto& row : alike) row[is] = 0;
  };
  // Mostly one good pair outweighs several poor ones. But a run that went astray shows little of what its tasks do.
  const bool trusts_order = doubt > 0 && random.below(8) < 3;
  const auto weight_of = [&](std::size_t was, std::size_t is) {
    const auto weight = static_cast<std::int64_t>(alike[was][is]);
    return trusts_order && weight != 0 ? weight + 1000 : weight * weight * weight;
  };
  for (const auto& [was, is] : align(saved.size(), std::vector<GapCosts>(present.size()), weight_of)) pair(was, is);
  for (std::size_t was = 0; was < saved.size() && !present.empty(); ++was) {
    const auto likest = std::ranges::max_element(alike[was]);
    if (*likest >= least_likeness_when_moved) pair(was, likest - alike[was].begin());
  }
  for (const Habits& habits : present) names.try_emplace(habits.name, "");
  return names;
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

  // Tasks that take the same operations may still differ in their objects.
  add_traits(saved_tasks, [](const trace::Event& event) { return object_of(event); });
  add_traits(present_tasks, [&](const trace::Event& event) { return saved_name(found.objects, object_of(event)); });
  found.tasks = pair_up(saved_tasks, present_tasks, doubt, random);

  std::vector<TaskSteps> tasks;
  for (const Habits& task : present_tasks) {
    const auto old = std::ranges::find(saved_tasks, found.tasks[task.name], &Habits::name);
    if (old == saved_tasks.end()) continue;
    tasks.push_back({old->deeds, task.deeds, {}});
    for (const trace::Event* step : task.deeds)
      tasks.back().saved_objects.push_back(saved_name(found.objects, step->object));
  }
  found.steps = find_step_edits(tasks, doubt, random);
  return found;
}

}  // namespace twinrun::search
