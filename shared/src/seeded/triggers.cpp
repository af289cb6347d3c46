// How other threads and signal handlers reach a seeded run. They are outside the strategy's control, so what they
// send is delivered between two steps, whenever it comes.
#include <twinrun/seeded/controller.hpp>

namespace twinrun::detail {

void Controller::trigger(Schedulable& signalled, Signal signal) noexcept {
  TaskRecord& task = record_of(signalled);
  // The first signal lists the task, and the list keeps the record alive.
  if (task.inbox.triggered.fetch_or(bit_of(signal)) != 0) return;
  task.counts.references.fetch_add(1);
  task.inbox.next_triggered = triggered_.load();
  for (TaskRecord* head = task.inbox.next_triggered; !triggered_.compare_exchange_strong(head, &task);) {
    task.inbox.next_triggered = head;
  }
  wake_up_.notify();
}

[[gnu::cold, gnu::noinline]] void Controller::collect_triggers() {
  drain_inboxes(triggered_.exchange(nullptr), [this](TaskRecord& task, Signal signal) {
    if (actors_[task.id].task) deliver(task, signal);
  });
}

void Controller::drop_hold() noexcept {
  if (holds_.fetch_sub(1) == 1) wake_up_.notify();
}

[[gnu::cold, gnu::noinline]] void Controller::wait_or_give_up() {
  if (holds_.load() > 0 && !concluded_) {
    run_.turn_gate().rest([this] { wake_up_.sleep(sync::Instant::max()); });
  } else if (!triggered_.load()) {  // read second, as a Waker may have been called and then destroyed
    run_.stuck();
  }
}

}  // namespace twinrun::detail
