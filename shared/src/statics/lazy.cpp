#include <twinrun/cancellation.hpp>
#include <twinrun/core/run.hpp>
#include <twinrun/core/task_record.hpp>
#include <twinrun/lazy.hpp>

namespace twinrun::detail {

LazyCell::State::State(const LazyCell& cell) : ready(false, cell.made_), initialising(cell.made_) {
  if (cell.name_.empty()) return;
  ready.set_name(cell.name_ + " is made");
  initialising.set_name("making " + cell.name_);
}

LazyCell::~LazyCell() {
  if (const TaskRecord* task = current_task(); task && task->controller) task->run->locals().take(this);
  delete free_state_.load();
}

LazyCell::State& LazyCell::state() {
  Run& run = this_run();
  if (run.controller()) return run.locals().get<State>(this, [&] { return std::make_shared<State>(*this); });
  run.note_use_of_statics();
  State* existing = free_state_.load();
  if (existing) return *existing;
  auto fresh = std::make_unique<State>(*this);
  return free_state_.compare_exchange_strong(existing, fresh.get()) ? *fresh.release() : *existing;
}

void* LazyCell::get(FunctionRef<std::shared_ptr<void>()> make, Location where) {
  State& own = state();
  if (own.ready.load(where)) return own.value.get();

  const TaskRecord& caller = this_record();
  if (own.initialising.held_by(caller)) throw Panic("the initialiser of a Lazy or a Global asked for its own value");
  shield([&] { return own.initialising.lock(where); }).value();
  const Guard<std::shared_ptr<void>, RawMutex> value(own.initialising, own.value, where);
  if (!*value) {
    // The value is for every task, so the cancellation of the one that came first must not spoil it.
    *value = shield(make);
    if (Run& run = this_run(); run.controller()) {
      // It goes to the end of the line, and so is destroyed before any Lazy that its initialiser used.
      auto kept = run.locals().take(this);
      run.locals().get<State>(this, [&] { return kept; });
    }
  }
  own.ready.store(true, where);
  return value->get();
}

}  // namespace twinrun::detail
