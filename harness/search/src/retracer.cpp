#include "retracer.hpp"

#include <algorithm>

#include "answers.hpp"

namespace twinrun::search {
namespace {

/// How many saved steps in a row an edit may have removed.
constexpr std::size_t most_steps_removed = 64;
/// A task that takes more new steps in a row than this may be spinning, and no longer goes first.
constexpr std::size_t longest_detour = 256;

}  // namespace

Retracer::Retracer(const Schedule& saved, std::uint64_t seed)
    : has_names_(!saved.tasks.empty() || !saved.events.empty()), saved_events_(saved.events), random_(seed) {
  const Schedule traced = schedule_of(saved.events);
  const Schedule& named = saved.events.empty() ? saved : traced;
  auto event = saved.events.begin();
  for (const Move& move : named.moves) {
    const std::size_t position = waypoints_.size();
    event = std::find_if(event, saved.events.end(), [](const auto& each) { return each.op != trace::Op::wake; });
    // A trace does not hold what the network did, so the moves are better where they match it one for one.
    const bool has_own_move = named.moves.size() <= saved.moves.size();
    waypoints_.push_back({has_own_move ? saved.moves[position] : move, saved.events.empty() ? nullptr : &*event++});
    Route& route = routes_[has_names_ ? named.tasks.at(move.task) : std::to_string(move.task)];
    (move.timer == Move::no_timer ? route.steps : route.timers).positions.push_back(position);
  }
  for (const Move& move : saved.moves) {
    const auto answer = std::ranges::find(move.answers, detail::Choice::Kind::seed, &Answer::kind);
    if (answer != move.answers.end()) seed_ = answer->value;
  }
}

void Retracer::learn(const trace::Trace& present) {
  bool is_tried = true;
  // Guesses often differ in some detail while they share a mistake, so later ones start further from the likeliest.
  for (unsigned doubt = guesses_.size() < 2 ? 0 : random_.below(9); is_tried && doubt <= 8 && !saved_events_.empty();
       ++doubt) {
    counterparts_ = find_counterparts(saved_events_, present, doubt, random_);
    is_tried = std::ranges::find(guesses_, counterparts_) != guesses_.end();
  }
  guesses_.push_back(counterparts_);
  hurries_spawns_ = random_.below(4) != 0;
  hurries_new_steps_ = random_.below(3) == 0;
  hurries_new_tasks_ = random_.below(3) == 0;
  strays_ = is_tried && (saved_events_.empty() || random_.below(2) == 0);
  fair_ = strategies::Fair(random_.next());
}

void Retracer::begin(const detail::World& /*world*/) {
  tasks_.clear();
  answers_ = waypoints_.empty() ? std::vector<Answer>() : waypoints_.front().move.answers;
}

void Retracer::admit_new_tasks(const detail::World& world) {
  while (tasks_.size() < world.tasks().size()) {
    std::string name = has_names_ ? world.task_name(tasks_.size()) : std::to_string(tasks_.size());
    const auto route = routes_.find(saved_name(counterparts_.tasks, name));
    const bool is_new = route == routes_.end();
    tasks_.push_back({std::move(name), is_new ? Route() : route->second, is_new});
  }
}

std::optional<std::size_t> Retracer::find_in(const Lane& lane, const detail::World& world,
                                             const detail::Step& step) const {
  const bool has_object = step.object != detail::no_index && step.op != trace::Op::select;
  const std::string object = has_object ? saved_name(counterparts_.objects, world.object_name(step.object)) : "";
  const std::size_t end = std::min(lane.positions.size(), lane.passed + most_steps_removed + 1);
  for (std::size_t at = lane.passed; at < end; ++at) {
    const trace::Event* event = waypoints_[lane.positions[at]].event;
    if (event == nullptr) return at;
    if (counterparts_.steps.removed.contains(event)) continue;
    if (event->op != step.op || (step.op == trace::Op::timer && event->choice != step.timer)) continue;
    if (!has_object || !event->object.contains('#') || event->object == object) return at;
  }
  return std::nullopt;
}

bool Retracer::is_inserted(const detail::Step& step) const {
  const Present& task = tasks_[step.task];
  const Statement statement(task.name, step.op, step.where.line);
  const auto visits = task.visits.find({step.op, step.where.line});
  return counterparts_.steps.inserted.contains(statement) ||
         counterparts_.steps.inserted_once.contains({statement, visits == task.visits.end() ? 0 : visits->second});
}

Retracer::Bid Retracer::bid_for(const detail::World& world, const detail::Step& step) const {
  const auto& [name, route, is_new, visits] = tasks_[step.task];
  const bool is_timer = step.op == trace::Op::timer;
  const Lane& lane = is_timer ? route.timers : route.steps;
  // All spawns look alike, so it is not known which of them starts a task whose steps are due.
  const bool is_urgent = step.op == trace::Op::spawn && hurries_spawns_ && !is_new;
  if (lane.passed < lane.positions.size() && !is_inserted(step)) {
    if (const auto found = find_in(lane, world, step)) return {is_urgent ? 0 : lane.positions[*found], found};
  }
  if (route.detour > longest_detour) return {};
  if (is_urgent) return {0};
  if (is_new) return {hurries_new_tasks_ && !is_timer ? 0 : SIZE_MAX};
  // A timer that was not saved is needed only to end a new wait, such as a sleep.
  if (route.steps.passed == route.steps.positions.size() || (is_timer && route.detour == 0)) return {};
  const std::size_t next = route.steps.positions[route.steps.passed];
  return {is_timer ? 2 * waypoints_.size() + next : hurries_new_steps_ ? 0 : next};
}

std::size_t Retracer::pick(const detail::World& world) {
  if (world.steps_taken() > 0) answers_.clear();
  if (world.steps_taken() >= std::max(strategies::Fair::first_step(world), 2 * waypoints_.size())) {
    return fair_.pick(world);
  }
  admit_new_tasks(world);
  const auto enabled = world.enabled();
  std::size_t picked = 0;
  Bid best;
  for (std::size_t at = 0; at < enabled.size(); ++at) {
    const Bid bid = bid_for(world, enabled[at]);
    if (bid.due >= best.due) continue;
    best = bid;
    picked = at;
  }
  if (best.due == SIZE_MAX) {
    picked = fair_.pick(world);
  } else {
    take(enabled[picked], best);
  }
  if (picked < enabled.size()) ++tasks_[enabled[picked].task].visits[{enabled[picked].op, enabled[picked].where.line}];
  return picked;
}

void Retracer::take(const detail::Step& step, const Bid& bid) {
  Route& route = tasks_[step.task].route;
  route.detour = bid.found ? 0 : route.detour + 1;
  if (!bid.found) return;
  Lane& lane = step.op == trace::Op::timer ? route.timers : route.steps;
  const std::size_t position = lane.positions[*bid.found];
  if (position != 0) answers_ = waypoints_[position].move.answers;
  lane.passed = *bid.found + 1;
  if (!strays_ || random_.below(waypoints_.size()) >= 2) return;
  lane.passed = random_.below(3) != 0 ? *bid.found : std::min(lane.passed + 1, lane.positions.size());
}

std::size_t Retracer::choose(const detail::World& world, const detail::Choice& choice) {
  if (choice.kind == detail::Choice::Kind::seed && seed_) return *seed_;
  const std::optional<std::size_t> option = take_option(answers_, choice);
  return option ? *option : fair_.choose(world, choice);
}

}  // namespace twinrun::search
