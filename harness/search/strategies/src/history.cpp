#include "history.hpp"

#include <algorithm>
#include <utility>

#include <twinrun/backend/random.hpp>

namespace twinrun::strategies {
namespace {

using detail::combine;
using trace::Op;

/// Otherwise each new value of a counter would seem to be worth a visit.
constexpr std::int64_t values_told_apart = 16;

bool is_atomic(Op op) { return op >= Op::load && op <= Op::bit_or; }

}  // namespace

Cue cue_of(const detail::World& world, const detail::Step& step, SiteId site) {
  return {world.tasks()[step.task].key, site, step.op == Op::timer, step.timer};
}

void History::TaskState::find(std::uint64_t key) { found = combine(std::exchange(found_last, key), key); }

Action Action::answered(std::size_t answer) const {
  const std::uint64_t key = answer % values_told_apart;
  return {combine(place, key), combine(finding, key), combine(sequence, key), task, object, past};
}

void History::begin() {
  if (cues_.use_count() > 1) cues_ = std::make_shared<std::vector<Cue>>();
  cues_->clear();
  for (TaskState& task : tasks_) {
    task.touches.clear();
    task = {.touches = std::move(task.touches)};
  }
  objects_.clear();
  written_.clear();
  large_values_.clear();
  cancellations_ = {};
  site_ = no_site;
  is_loud_ = false;
}

/// A large value may be an address, which differs from one process to the next. So it is known by its turn.
std::uint64_t History::key_of(std::int64_t value) {
  constexpr std::int64_t large = 1 << 16;
  if (value > -large && value < large) return combine(1, std::clamp(value, -values_told_apart, values_told_apart));
  const auto turn = std::ranges::find(large_values_, value) - large_values_.begin();
  if (turn == std::ssize(large_values_) && turn < values_told_apart) large_values_.push_back(value);
  return combine(2, turn);
}

void History::catch_up(const detail::World& world) {
  if (tasks_.size() < world.tasks().size()) tasks_.resize(world.tasks().size());
  if (objects_.size() < world.objects().size()) objects_.resize(world.objects().size());
  if (site_ == no_site) return;
  TaskState& task = tasks_[step_.task];
  if (step_.op == Op::end) task.place = 0;
  if (!is_loud_ || step_.object == detail::no_index) {
    if (is_loud_) task.find(answers_);
    return spread_past(world.footprint(), true);
  }

  ObjectState& object = objects_[step_.object];
  const std::uint64_t left = is_atomic(step_.op) ? key_of(world.footprint().value) : combine(3, survey_[site_].place);
  const bool has_written = step_.writes && (step_.op != Op::cas || left != object.holds);
  spread_past(world.footprint(), has_written || !step_.writes);
  if (step_.op != Op::store) task.find(combine(object.holds, answers_));
  if (has_written) {
    if (std::exchange(object.holds, left) == 0) written_.push_back(step_.object);
    object.written_at = cues_->size();
  }
  auto touch = std::ranges::find(task.touches, step_.object, &Touch::object);
  if (touch == task.touches.end()) touch = task.touches.emplace(touch, step_.object);
  touch->position = cues_->size();
}

void History::spread_past(const detail::Footprint& footprint, bool has_written) {
  Past& past = tasks_[step_.task].past;
  past |= cancellations_;
  if (is_loud_) past.set(cues_->size() - 1);
  // A store learns nothing from what it overwrites, and leaves nothing of it.
  const bool overwrites = step_.op == Op::store;
  for (const auto& touch : footprint.touches) {
    if (!overwrites) past |= objects_[touch.object].past;
  }
  for (const auto& [object, writes] : footprint.touches) {
    // The end of a task only reads the owner of its scope, but the end of that scope has to wait for it.
    if ((writes && has_written) || step_.op == Op::end)
      objects_[object].past = overwrites ? past : objects_[object].past | past;
  }
  for (const detail::TaskIndex started : footprint.started) tasks_[started].past |= past;
  if (footprint.global && (step_.op == Op::cancel || step_.op == Op::timer)) cancellations_ = past;
}

Action History::offer(const detail::Step& step, SiteId site) {
  static constexpr ObjectState no_object{};
  TaskState& task = tasks_[step.task];
  const ObjectState& object = step.object == detail::no_index ? no_object : objects_[step.object];
  const auto touch = std::ranges::find(task.touches, step.object, &Touch::object);
  const bool has_changed = touch != task.touches.end() && object.written_at > touch->position;
  const std::uint64_t place = combine(survey_[site].place, has_changed ? 1 : 2);
  const std::uint64_t finding = combine(place, object.holds);
  const bool is_timer = step.op == Op::timer;
  if (!is_timer) {
    task.place = place;
    task.changed = has_changed ? step.object : detail::no_index;
  }
  return {.place = place,
          .finding = finding,
          .sequence = combine(finding, task.found),
          .task = is_timer ? detail::no_index : step.task,
          .object = step.object,
          .past = task.past | object.past};
}

void History::take(const detail::World& world, const detail::Step& step, SiteId site) {
  step_ = step;
  site_ = site;
  answers_ = 0;
  is_loud_ = !survey_[site].quiet;
  if (!is_loud_) return;
  cues_->push_back(cue_of(world, step, site));
  // Until its next step is offered, which is not while it waits.
  if (step.op != Op::timer) tasks_[step.task].place = combine(survey_[site].place, 3);
}

void History::answer(std::size_t option) {
  if (!is_loud_) return;
  Cue& cue = cues_->back();
  if (cue.answer_count < cue.answers.size()) cue.answers[cue.answer_count++] = option;
  answers_ = combine(answers_, option % values_told_apart);
}

void History::list_facts(const detail::World& world, std::vector<Fact>& facts) const {
  facts.clear();
  for (detail::TaskIndex index = 0; index < world.tasks().size(); ++index) {
    const TaskState& task = tasks_[index];
    if (task.place == 0) continue;
    const Past past = task.changed == detail::no_index ? task.past : task.past | objects_[task.changed].past;
    facts.push_back({.key = ~task.place, .task = index, .past = past});
    facts.push_back({.key = combine(~task.place, task.found), .task = index, .past = past});
  }
  for (const detail::ObjectIndex index : written_) {
    const std::uint64_t key = combine(world.objects()[index].key, objects_[index].holds);
    facts.push_back({.key = key, .object = index, .past = objects_[index].past});
  }
}

}  // namespace twinrun::strategies
