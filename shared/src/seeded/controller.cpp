// How tasks come to stand before steps, and how the turn moves among them.
#include <algorithm>
#include <tuple>

#include <twinrun/seam/controller.hpp>

namespace twinrun::detail {
namespace {

bool only_reads(Op op) { return op == Op::load || op == Op::join || op == Op::check; }

}  // namespace

Controller::Standing::Standing(const Call& call, Op op, ObjectIndex object, Gate until, std::optional<Signal> parked)
    : step{call.task.id, op, !only_reads(op), object, {}, 0, call.where},
      gate(until),
      task(call.task),
      cancellable(call.manner == Manner::cancellable),
      parked_for(parked) {}

Controller::Controller(Run& run, Stepper& stepper, trace::Execution& execution)
    : run_(run), seeded_(run.settings().seeded), stepper_(stepper), execution_(execution), clock_(seeded_, offers_) {
  constexpr std::size_t usual_count = 8;
  actors_.reserve(usual_count);
  running_on_.reserve(usual_count);
  footprint_.touches.reserve(usual_count);
  footprint_.started.reserve(usual_count);
}

Controller::~Controller() { collect_triggers(); }

void Controller::run(TaskRecord& first) {
  start(first);
  running_on_.clear();
  footprint_.started.clear();
  seeded_.strategy->begin(*this);
  stepper_.run(first);
}

void Controller::start(TaskRecord& task) {
  task.id = static_cast<TaskIndex>(actors_.size());
  stepper_.create(task);
  registry_.add_task(actors_.empty() ? no_index : this_record().id, task.identity, task.spawned);
  actors_.push_back({&task});
  let_run(task.id);
  if (task.traced && !concluded_) execution_.labels.emplace(task_name(task.id), label_of(task));
}

TaskRecord* Controller::live(TaskRecord& task, const Stack& stack) noexcept {
  run_task(task, stack);
  actors_[task.id].task = nullptr;
  TaskRecord* next = task.scope ? next_task() : nullptr;
  sync::set_current_task(nullptr);
  release(task);
  return next;
}

ObjectIndex Controller::object_of(const Call& call) {
  if (call.object) return index_of(*call.object);
  if (call.op == Op::print) return Registry::output;
  const bool on_itself = call.op == Op::end || call.op == Op::end_scope || call.op == Op::suspend;
  return on_itself ? call.task.identity.index : no_index;
}

// This, `park` and `unpark` are flat, as a seeded run spends most of its time in them.
[[gnu::flatten]] bool Controller::stand_before(const Call& call, Gate gate) {
  TaskRecord& self = call.task;
  Standing standing(call, call.op, object_of(call), gate, std::nullopt);
  if (self.foreign_callbacks != 0) {
    // Foreign code may hold locks that another task would then hang on, so this becomes part of the step under way.
    touch_everything();
    touch_objects_of(standing.step);
    return false;
  }
  const auto is_cancelled = [&] { return run_.cancel_tree().is_cancelled(*self.context); };
  const bool may_pass = standing.cancellable && !is_cancelled();

  if (gate) {
    if (gated_.size() <= standing.step.object) gated_.resize(registry_.objects().capacity());
    gated_[standing.step.object].push_back(standing);
  }
  self.blocked = &call;
  stand(call, standing);
  self.blocked = nullptr;
  if (gate) gated_[standing.step.object].remove(standing);

  return may_pass && !concluded_ && is_cancelled() && (!gate || gate()) && choose({Choice::Kind::entered, 2}) == 1;
}

[[gnu::flatten]] void Controller::park(TaskRecord& self, Signal signal) {
  if (Actor& actor = actors_[self.id]; actor.remembers(signal)) {
    actor.signals &= ~Actor::bit(signal);
    return;
  }
  const Call& call = *self.blocked;
  Standing standing(call, Op::give_up, object_of(call), {}, signal);
  stand(call, standing);
  // It was either woken, and its wait is decided, or picked to give up. Either way it now leaves its queues.
  if (signal == Signal::wake) std::ignore = decide(self, Decision::cancelled);
  touch(self.identity);
  touch_objects_of(standing.step);
}

void Controller::stand(const Call& call, Standing& standing) {
  TaskRecord& self = call.task;
  if (!call.more.empty()) [[unlikely]]
    list_more(call, standing);
  actors_[self.id].standing = &standing;
  refresh(standing);
  TaskRecord* next = next_task();
  if (next != &self) stepper_.pass(self, *next);
}

[[gnu::noinline]] void Controller::list_more(const Call& call, Standing& standing) {
  for (const Object* object : call.more) standing.more.push_back(index_of(*object));
  standing.step.more = standing.more;
}

void Controller::refresh(Standing& standing) {
  const bool open = !standing.parked_for && (!standing.gate || concluded_ || standing.gate());
  if (open || (standing.cancellable && standing.task.context->state.load() != CancelNode::State::clear)) {
    offers_.add(standing.ticket, standing.step);
  } else {
    offers_.withdraw(standing.ticket);
  }
}

void Controller::refresh_gated() {
  for (const Footprint::Touch& touched : footprint_.touches) {
    if (touched.object >= gated_.size()) continue;
    for (Standing* gated = gated_[touched.object].front(); gated; gated = gated->next) refresh(*gated);
  }
}

void Controller::interrupt(TaskRecord& task) {
  if (Standing* standing = actors_[task.id].standing) refresh(*standing);
}

void Controller::sit_down(Actor& actor) noexcept { offers_.withdraw(std::exchange(actor.standing, nullptr)->ticket); }

void Controller::let_run(TaskIndex task) {
  running_on_.push_back(task);
  footprint_.started.push_back(task);
}

void Controller::touch_objects_of(const Step& step) {
  if (step.object != no_index) touch(step.object, step.writes);
  for (const ObjectIndex object : step.more) touch(object, true);
}

[[gnu::flatten]] void Controller::unpark(TaskRecord& task, Signal signal) noexcept {
  const TaskRecord* caller = sync::current_task();
  caller && caller->controller == this ? deliver(task, signal) : trigger(task, signal);
}

void Controller::deliver(TaskRecord& task, Signal signal) {
  Actor& actor = actors_[task.id];
  touch(task.identity);
  if (actor.standing && actor.standing->parked_for == signal) {
    sit_down(actor);
    let_run(task.id);
  } else {
    actor.signals |= Actor::bit(signal);
  }
}

TaskRecord* Controller::next_task() {
  while (true) {
    if (ran_on_ < running_on_.size()) return actors_[running_on_[ran_on_++]].task;
    running_on_.clear();
    ran_on_ = 0;
    if (triggered_.load()) [[unlikely]] {
      collect_triggers();
      continue;
    }
    refresh_gated();
    clock_.offer_due(execution_.steps);

    const std::size_t count = offers_.steps().size();
    if (count == 0) {
      wait_or_give_up();
    } else if (!concluded_ && execution_.steps >= seeded_.step_limit) {
      run_.stop(Verdict::livelock);
    } else if (const std::size_t position = concluded_ ? cleanup_order_.below(count) : seeded_.strategy->pick(*this);
               position >= count) {
      run_.stop(Verdict::inconclusive);
    } else if (TaskRecord* picked = take_step(position)) {
      return picked;
    }
  }
}

TaskRecord* Controller::take_step(std::size_t position) {
  const Step& step = offers_.steps()[position];
  if (!concluded_) ++execution_.steps;
  footprint_.touches.clear();
  footprint_.started.clear();
  footprint_.global = false;
  touch_objects_of(step);
  clock_.tick(step.op);

  if (Timer* timer = offers_.timer_at(position)) {
    fire(*timer, step);
    return nullptr;
  }
  Actor& actor = actors_[step.task];
  sit_down(actor);
  return actor.task;
}

[[gnu::noinline]] void Controller::fire(Timer& timer, const Step& step) {
  if (seeded_.traced && !concluded_) {
    execution_.events.push_back({.task = registry_.task_name(step.task),
                                 .op = Op::timer,
                                 .choice = step.timer,
                                 .place = {step.where.file, step.where.line}});
  }
  touch(timer.task.identity);
  touch_clock();
  clock_.fire(timer);
}

std::size_t Controller::choose(const Choice& choice) {
  if (choice.options < 2) return 0;
  if (concluded_) return cleanup_order_.below(choice.options);
  return std::min(seeded_.strategy->choose(*this, choice), choice.options - 1);
}

void Controller::record(const Call& call, Status status, std::string value, std::optional<std::uint64_t> choice) {
  if (concluded_) return;
  constexpr std::size_t usual_length = 64;
  if (execution_.events.empty()) execution_.events.reserve(usual_length);
  execution_.events.push_back({.task = registry_.task_name(call.task.id),
                               .op = call.op,
                               .choice = choice,
                               .object = call.object ? object_name(index_of(*call.object)) : std::string(),
                               .value = std::move(value),
                               .status = status,
                               .place = {call.where.file, call.where.line}});
}

void Controller::add_object(const Object& object, const TaskRecord& maker, const char* kind, Location made) {
  registry_.add_object(object, maker.id, kind, made);
  if (maker.traced && !concluded_) execution_.labels.emplace(object_name(object.index), label_of(kind, made));
}

void Controller::conclude() {
  seeded_.strategy->end(*this);
  concluded_ = true;
  for (const Actor& actor : actors_) {
    if (actor.standing) refresh(*actor.standing);
  }
}

std::vector<Step> Controller::held_back() const {
  std::vector<Step> steps;
  for (const Actor& actor : actors_) {
    const Standing* standing = actor.standing;
    if (standing && standing->gate && standing->ticket == no_index) steps.push_back(standing->step);
  }
  return steps;
}

void Controller::arm(Timer& timer) {
  touch_clock();
  clock_.arm(timer);
}

void Controller::disarm(Timer& timer) noexcept {
  touch_clock();
  clock_.disarm(timer);
}

Poller& Controller::poller() { throw Panic("a real descriptor cannot be polled in seeded mode"); }

}  // namespace twinrun::detail
