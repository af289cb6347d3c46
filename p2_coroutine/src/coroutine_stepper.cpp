#include "coroutine_stepper.hpp"

#include <system_error>

#include <twinrun/platform/google_test_state.hpp>
#include <twinrun/platform/sanitizers.hpp>

namespace twinrun::p2 {
namespace {

// A message names the next task, and says in its low bit whether the sender has ended.
constexpr Strand::Message sender_ended = 1;

Strand::Message live_seeded(Strand& strand, void* erased) {
  auto& task = *static_cast<Schedulable*>(erased);
  task.saved_context = strand.saved_context();
  return reinterpret_cast<Strand::Message>(run_seeded_task(task, strand.stack())) | sender_ended;
}

}  // namespace

CoroutineStepper::CoroutineStepper(const RuntimeSettings& settings)
    : settings_(settings), stacks_(settings.stacks, Strand::overhead), migration_(settings.migration_seed.value_or(0)) {
  constexpr std::size_t usual_tasks = 8;
  tickets_.reserve(usual_tasks);
}

void CoroutineStepper::create(Schedulable& task) {
  tickets_.resize(task.id + 1);
  Strand& strand = Strand::on(stacks_.take(task.stack_size), Strand::Ordering::ordered);
  tickets_.back() = strand.bind(task.id, live_seeded, &task);
}

[[gnu::flatten]] void CoroutineStepper::pass(Schedulable& self, Schedulable& next) {
  const detail::KeptGoogleTestState kept;
  Strand& own = *tickets_[self.id].strand;
  Ticket& ticket = tickets_[next.id];
  if (under_asan || under_tsan || !sole_host_ || !ticket.strand->has_begun()) {
    return own.suspend(reinterpret_cast<Strand::Message>(&next));
  }
  set_current_task(&next);
  own.hand_over(ticket, next.id, *sole_host_);
}

void CoroutineStepper::run(Schedulable& first) {
  next_ = &first;
  if (!settings_.migration_seed) return stay();
  carry(caller_);
  for (const auto& helper : helpers_) {
    helper->handoff.give();
    helper->thread.join();
  }
}

[[gnu::flatten]] void CoroutineStepper::stay() {
  watch_for_overflow();
  const Host& host = sole_host_.emplace();
  while (next_) give_turn(host);
}

void CoroutineStepper::carry(Carrier& self) {
  watch_for_overflow();
  const Host host;
  while (next_) {
    give_turn(host);
    set_current_task(nullptr);
    Carrier& heir = next_ ? pick_carrier(self) : caller_;
    if (&heir == &self) continue;
    heir.handoff.give();
    self.handoff.await();
  }
}

void CoroutineStepper::give_turn(const Host& host) {
  set_current_task(next_);
  const Strand::Message message = Strand::resume(tickets_[next_->id], next_->id, host);
  next_ = reinterpret_cast<Schedulable*>(message & ~sender_ended);
  if (message & sender_ended) host.guest->dispose();
}

CoroutineStepper::Carrier& CoroutineStepper::pick_carrier(Carrier& self) {
  constexpr std::uint64_t turns_between_moves = 4;
  if (migration_.below(turns_between_moves) != 0) return self;
  const std::size_t index = migration_.below(settings_.workers);
  if (index == 0) return caller_;
  if (index <= helpers_.size()) return *helpers_[index - 1];

  if (settings_.pinned && helpers_.empty()) pinned_.emplace();
  Carrier& helper = *helpers_.emplace_back(new Carrier{this});
  const auto begin = [](void* erased) {
    auto& carrier = *static_cast<Carrier*>(erased);
    carrier.handoff.await();
    carrier.stepper->carry(carrier);
  };
  try {
    helper.thread.start(begin, &helper);
    return helper;
  } catch (const std::system_error&) {
    // The trace is the same on any thread, so the run can do without.
    helpers_.pop_back();
    return self;
  }
}

}  // namespace twinrun::p2
