#include "history.hpp"

#include <algorithm>
#include <utility>

namespace twinrun::strategies {

void History::begin() {
  entries_.clear();
  objects_.clear();
  // The tasks' vectors keep their memory.
  for (TaskHistory& task : tasks_) {
    task.past = {};
    task.interruptions = 0;
    task.visits.clear();
    task.timers.clear();
  }
  if (tasks_.empty()) tasks_.emplace_back();
  tasks_.front().past.sightings.add(no_sighting);
  interruption_ = {};
  interruptions_ = steps_ = 0;
  made_ = marks_ = {};
  has_entry_ = false;
}

History::ObjectHistory& History::history_of(detail::ObjectIndex object) {
  if (objects_.size() <= object) objects_.resize(object + 1);
  return objects_[object];
}

void History::take(const detail::World& world, const detail::Step& step, SiteId site) {
  if (!is_full()) {
    if (tasks_.size() < world.tasks().size()) tasks_.resize(world.tasks().size());
    if (steps_ > 0) finish_step(world);
    note_timers(world);
  }
  has_entry_ = false;
  if (is_full()) return;

  ++steps_;
  task_ = step.task;
  op_ = step.op;
  const TaskHistory& task = tasks_[task_];
  past_ = op_ == trace::Op::timer
              ? entries_[std::ranges::find(task.timers, step.timer, &ArmedTimer::timer)->entry].before
              : task.past;
  has_entry_ = !survey_[site].quiet;
  if (has_entry_) {
    add_entry(world, step, site);
  } else if (step.object != detail::no_index) {
    past_ |= history_of(step.object).past;
  }
}

History::Entry& History::new_entry(const detail::World& world, const detail::Step& step, const SiteVisit& visit,
                                   const Past& before) {
  const Cue cue{world.tasks()[step.task].key, visit.site, step.op == trace::Op::timer};
  Entry& entry = entries_.emplace_back(Entry{
      .cue = cue, .visit = visit, .objects = {}, .writes = step.writes, .before = before, .causes = before.steps});
  entry.objects.fill(detail::no_index);
  return entry;
}

void History::add_entry(const detail::World& world, const detail::Step& step, SiteId site) {
  TaskHistory& task = tasks_[task_];
  const auto earlier = std::ranges::find(task.visits, site, &SiteVisit::site);
  if (earlier != task.visits.end()) ++earlier->round;
  const SiteVisit visit = earlier != task.visits.end() ? *earlier : task.visits.emplace_back(task_, site);
  const bool is_timer = op_ == trace::Op::timer;
  Entry& entry = new_entry(world, step, visit, past_);
  marks_.add(mark_of(visit));

  std::size_t touched = 0;
  const auto touch = [&](detail::ObjectIndex index) {
    ObjectHistory& object = history_of(index);
    sight(visit, object);
    if (step.writes) object.writer = visit;
    if (touched < entry.objects.size()) entry.objects[touched++] = index;
  };
  if (!is_timer && std::exchange(task.interruptions, interruptions_) != interruptions_) {
    sight(visit, {interruption_.past, as_interruption(interruption_.writer, visit)});
  }
  if (step.object != detail::no_index) touch(step.object);
  for (const detail::ObjectIndex other : step.more) {
    if (other != step.object) touch(other);
  }
  if (touched == 0) sight(visit, {});
  // A store learns nothing from what it overwrites.
  if (op_ == trace::Op::store) past_ = entry.before;
  past_.steps.add(entries_.size() - 1);
  entry.causes = past_.steps;
}

void History::sight(const SiteVisit& reader, const ObjectHistory& object) {
  past_ |= object.past;
  add(coverage_.sighting_of(survey_, reader, object.writer));
}

void History::add(const Sighting& sighting) {
  coverage_.cover_after(sighting, past_.sightings);
  for (const SightingId id : sighting.ids()) {
    made_.add(id);
    past_.sightings.add(id);
  }
}

void History::answer(const detail::Choice& choice, std::size_t option) {
  if (!has_entry_) return;
  Cue& cue = entries_.back().cue;
  if (cue.answer_count == 0) {
    entries_.back().options = choice.options;
    add(coverage_.sighting_of(survey_, cue.site, option));
  }
  if (cue.answer_count < cue.answers.size()) cue.answers[cue.answer_count++] = option;
}

void History::finish_step(const detail::World& world) {
  const detail::Footprint& footprint = world.footprint();
  for (const detail::Footprint::Touch& touch : footprint.touches) {
    // The end of a task only reads the owner of its scope, but the end of that scope has to wait for it.
    if (!touch.writes && op_ != trace::Op::end) continue;
    Past& past = history_of(touch.object).past;
    if (op_ == trace::Op::store) past = {};
    past |= past_;
  }
  if (op_ != trace::Op::timer) tasks_[task_].past = past_;
  for (const detail::TaskIndex task : footprint.started) tasks_[task].past |= past_;

  const bool interrupts = op_ == trace::Op::cancel || (op_ == trace::Op::timer && footprint.started.empty());
  if (!interrupts || !has_entry_) return;
  entries_.back().interrupts = true;
  interruption_.past |= past_;
  interruption_.writer = entries_.back().visit;
  ++interruptions_;
}

void History::note_timers(const detail::World& world) {
  for (const detail::Step& step : world.enabled()) {
    if (step.op != trace::Op::timer || is_full()) continue;
    TaskHistory& task = tasks_[step.task];
    auto timer = std::ranges::find(task.timers, step.timer, &ArmedTimer::timer);
    const bool is_new = timer == task.timers.end() || timer->last_offered + 1 < steps_;
    if (timer == task.timers.end()) timer = task.timers.emplace(timer, step.timer);
    if (is_new) {
      timer->entry = entries_.size();
      new_entry(world, step, {step.task, survey_.site_of(world, step)}, task.past).cue.was_taken = false;
    }
    timer->last_offered = steps_;
    Entry& armed = entries_[timer->entry];
    armed.until = entries_.size() + 1;
    // A task that goes on while its timer is armed is inside a timeout.
    armed.interrupts |= !is_new && task_ == step.task;
  }
}

}  // namespace twinrun::strategies
