#include "auditor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include <twinrun/core/task_record.hpp>

#include "domain.hpp"
#include "interception.hpp"

namespace twinrun::internals {
namespace {

using p2::Milestone;
using p2::State;

/// Written apart from TaskState, so that a new edge there is a finding until it is agreed here too.
constexpr auto legal_transitions = std::to_array<std::pair<State, State>>({
    {State::idle, State::ready},
    {State::ready, State::running},
    {State::running, State::ready},
    {State::running, State::waiting},
    {State::running, State::suspended},
    {State::running, State::migrating},
    {State::running, State::dead},
    {State::waiting, State::ready},
    {State::suspended, State::ready},
    {State::migrating, State::ready},
    {State::dead, State::idle},
});

constexpr std::string_view only_legal_transitions = "a task makes only legal changes of state";
constexpr std::string_view one_queue = "a task is in at most one queue";
constexpr std::string_view one_worker = "a task is on at most one worker";
constexpr std::string_view own_domain = "a task runs in its own domain";
constexpr std::string_view no_oversleeping = "no worker sleeps through available work";
constexpr std::string_view bounded_wait = "no ready task waits more turns than the bound";
constexpr std::string_view own_strand = "a strand is resumed only by its owner, at its version";
constexpr std::string_view earned_turns = "a task gets the level and the length of turn that it has earned";
constexpr std::string_view fair_shares = "each level gets its share of the turns";
constexpr std::string_view served_timers = "a free worker wakes for the next timer";
constexpr std::string_view served_sockets = "a free worker watches the descriptors";

/// A worker that wakes by itself within this time only dozes.
constexpr std::chrono::milliseconds longest_doze{2};

/// docs/internals.md derives it. It takes nothing from the scheduler, which could otherwise raise its own limit.
std::uint64_t wait_bound(std::uint64_t ready, Setup::Sizes sizes) {
  const std::uint64_t most_jumps = sizes == Setup::Sizes::small ? 2 : 32;
  return 2 * (ready + 1) * LevelShares::period * 2 * (most_jumps + 1);
}

std::string text_of(State state) {
  constexpr std::array names = {"idle", "ready", "running", "waiting", "suspended", "migrating", "dead"};
  const std::size_t index = std::to_underlying(state);
  return index < names.size() ? names[index] : "no state at all";
}

std::string text_of(Milestone milestone) {
  constexpr std::array texts = {"enqueued", "taken from the triggers", "given a turn", "switched out"};
  return texts[std::to_underlying(milestone)];
}

}  // namespace

reports::Transitions TransitionCounts::list() const {
  reports::Transitions listed;
  for (const auto& [from, to] : legal_transitions) {
    listed.push_back({text_of(from), text_of(to), counts_[std::to_underlying(from)][std::to_underlying(to)]});
  }
  return listed;
}

Auditor::TaskBook& Auditor::book_of(const p2::TaskState& state) {
  TaskBook*& book = tasks_by_address_[&state];
  if (!book) book = &tasks_.emplace_back();
  return *book;
}

Auditor::WorkerBook* Auditor::worker_on(ThreadId thread) {
  const auto found = std::ranges::find(workers_, thread, &WorkerBook::thread);
  return found == workers_.end() ? nullptr : &*found;
}

void Auditor::observe(const p2::Domain& domain) {
  DomainBook& book = domains_[&domain];
  book.has_one_worker = domain.workers.size() == 1;
  book.workers.push_back(&workers_.emplace_back(WorkerBook{current_thread(), &book}));
}

void Auditor::observe(const p2::TaskState& state, State from, State to) {
  TaskBook& task = book_of(state);
  events_.push_back({run_.controller().steps_taken(), current_thread(), &task, std::nullopt, from, to});
  if (from != task.state || std::ranges::count(legal_transitions, std::pair(from, to)) == 0) {
    blame(task, only_legal_transitions, fmt::format("went from {} to {}", text_of(task.state), text_of(to)));
  }
  if (from == State::running && task.worker) blame(task, one_worker, "stopped running before it was switched out");
  if (to == State::dead) strand_owners_.erase(task.ticket.strand);
  if (from == State::idle) task = {};
  task.state = to;
  counts_.add(from, to);
}

void Auditor::observe(Milestone milestone, const p2::Coroutine& coroutine, const p2::Domain& domain) {
  TaskBook& task = book_of(coroutine.state);
  if (!std::exchange(task.is_named, true)) {
    task.id = coroutine.id;
    task.name = detail::record_of(*coroutine.task).origin.name;
    task.priority = coroutine.task->priority;
  }
  events_.push_back({run_.controller().steps_taken(), current_thread(), &task, milestone});
  switch (milestone) {
    case Milestone::queued:
      return enqueue(task, domains_[&domain], coroutine.level);
    case Milestone::collected:
      return dequeue(task, domains_[&domain]);
    case Milestone::turn_begins:
      if (task.worker) blame(task, one_worker, "was given a turn while it ran on " + name_of(*task.worker));
      if (const auto unfair = task.counted_at ? domains_[&domain].shares.give_turn(*task.counted_at) : std::nullopt) {
        throw Violation{Verdict::illegal, std::string(fair_shares), *unfair};
      }
      dequeue(task, domains_[&domain]);
      check_ticket(task, coroutine.ticket);
      return begin_turn(task, coroutine.task->domain);
    case Milestone::turn_ends:
      keep_ticket(task, coroutine.ticket);
      task.worker.reset();
      worker_on(current_thread())->running = nullptr;
  }
}

void Auditor::observe(const detail::Schedulable& running, const p2::Handback& handback) {
  TaskBook& task = *worker_on(current_thread())->running;
  if (handback.why == p2::Handback::Why::budget_spent && running.budget > 0) {
    blame(task, earned_turns, fmt::format("was switched out with {} units left", running.budget));
  }
  task.account.end_turn(handback.why, running.turn_budget - running.budget);
  task.priority = running.priority;
}

void Auditor::observe(const detail::Schedulable& running) {
  const TaskBook& task = *worker_on(current_thread())->running;
  if (running.turn_budget != task.account.units_due()) {
    blame(task, earned_turns,
          fmt::format("had a turn of {} units, not {}", running.turn_budget, task.account.units_due()));
  }
}

void Auditor::observe(const detail::Timer& timer, bool is_armed) {
  timers_.erase(&timer);
  if (is_armed) timers_.emplace(&timer, timer.deadline - plain::origin_of(CLOCK_MONOTONIC));
}

void Auditor::observe_standstill() {
  // A worker that spins is held back by the search, and not of its own will.
  const auto spins = [&](const WorkerBook& worker) {
    const std::optional<plain::Sleep>& sleep = run_.thread(worker.thread).sleep;
    return sleep && sleep->op != trace::Op::wait && sleep->op != trace::Op::sleep;
  };
  if (std::ranges::any_of(workers_, spins)) return;
  check_sleepers();
  check_timers();
  check_descriptors();
}

void Auditor::observe(std::string_view broken) {
  const WorkerBook* worker = worker_on(current_thread());
  if (worker) culprit_ = worker->running;
  throw Violation{Verdict::illegal, "the runtime's own checks hold", std::string(broken)};
}

void Auditor::enqueue(TaskBook& task, DomainBook& domain, p2::Level level) {
  if (task.queued_in) blame(task, one_queue, "was enqueued while it was in a queue");
  if (task.worker) blame(task, one_worker, "was enqueued while it ran on " + name_of(*task.worker));
  if (task.state != State::ready && task.state != State::migrating) {
    blame(task, one_queue, "was enqueued while it was " + text_of(task.state));
  }
  const p2::Level earned = task.account.is_demoted() ? p2::Level::background : static_cast<p2::Level>(task.priority);
  if (level != earned) {
    blame(task, earned_turns, fmt::format("was put at the {} level, not the {} one", text_of(level), text_of(earned)));
  }
  // What another thread adds may stay on its way for any number of turns, and is enqueued again when it has come.
  if (domain.has_one_worker && domain.workers.front()->thread == current_thread()) {
    domain.shares.add(task.counted_at.emplace(level));
  }
  task.queued_in = &domain;
  task.queued_in_round = domain.round;
  domain.most_queued = std::max(domain.most_queued, ++domain.queued);
}

void Auditor::dequeue(TaskBook& task, DomainBook& domain) {
  if (!task.queued_in) blame(task, one_queue, "came out of a queue more often than it went in");
  if (task.queued_in != &domain) blame(task, own_domain, "was taken by a worker of another domain");
  check_wait(task);
  if (task.counted_at) domain.shares.remove(*std::exchange(task.counted_at, std::nullopt));
  task.queued_in = nullptr;
  --domain.queued;
}

void Auditor::begin_turn(TaskBook& task, unsigned own_number) {
  WorkerBook& worker = *worker_on(current_thread());
  if (std::exchange(worker.domain->number, own_number).value_or(own_number) != own_number) {
    blame(task, own_domain, "was given a turn outside domain " + std::to_string(own_number));
  }
  task.worker = worker.thread;
  worker.running = &task;
  count_turn(worker);
}

void Auditor::check_ticket(const TaskBook& task, p2::Ticket ticket) {
  if (ticket.strand == task.ticket.strand && ticket.version == task.ticket.version) return;
  blame(task, own_strand,
        task.ticket.strand ? "has another ticket than it switched out with"
                           : "has a ticket to a strand, though it is another task than its owner");
}

void Auditor::keep_ticket(TaskBook& task, p2::Ticket ticket) {
  if (!ticket.strand) return;
  const TaskBook* owner = strand_owners_.try_emplace(ticket.strand, &task).first->second;
  if (owner != &task) blame(task, own_strand, "ran on the strand of " + name_of(*owner));
  if (task.ticket.strand && (ticket.strand != task.ticket.strand || ticket.version == task.ticket.version)) {
    blame(task, own_strand, "changed strands, or kept a ticket that it has used");
  }
  task.ticket = ticket;
}

void Auditor::count_turn(WorkerBook& worker) {
  DomainBook& domain = *worker.domain;
  worker.gave_turn = true;
  if (!std::ranges::all_of(domain.workers, [&](WorkerBook* each) { return each->gave_turn || sleep_of(*each); }))
    return;
  for (WorkerBook* each : domain.workers) each->gave_turn = false;
  // A task that gets its turn is checked then, so this is only for one that never does.
  constexpr std::uint64_t rounds_between_checks = 64;
  if (++domain.round % rounds_between_checks != 0) return;
  for (const TaskBook& task : tasks_) {
    if (task.queued_in) check_wait(task);
  }
}

void Auditor::check_wait(const TaskBook& task) {
  const DomainBook& domain = *task.queued_in;
  const std::uint64_t waited = domain.round - task.queued_in_round;
  const std::uint64_t bound = wait_bound(domain.most_queued, setup_.sizes);
  if (waited <= bound) return;
  blame(task, bounded_wait,
        fmt::format("has waited {} turns, and the bound for {} ready tasks is {}", waited, domain.most_queued, bound));
}

const plain::Sleep* Auditor::sleep_of(const WorkerBook& worker) const {
  const plain::Thread& thread = run_.thread(worker.thread);
  const bool sleeps = !worker.running && thread.sleep && thread.sleep->op == trace::Op::wait &&
                      thread.task.wait.load() >= detail::open_wait;
  return sleeps ? &*thread.sleep : nullptr;
}

bool Auditor::do_free_workers_sleep_past(Instant time) const {
  bool is_any_free = false;
  for (const WorkerBook& worker : workers_) {
    const plain::Sleep* sleep = sleep_of(worker);
    if (sleep && sleep->until - time <= longest_doze) return false;
    is_any_free |= sleep != nullptr;
  }
  return is_any_free;
}

void Auditor::check_sleepers() {
  for (const TaskBook& task : tasks_) {
    if (!task.queued_in) continue;
    const WorkerBook* sleeper = nullptr;
    Instant first_awake = Instant::max();
    for (const WorkerBook* worker : task.queued_in->workers) {
      const plain::Sleep* sleep = sleep_of(*worker);
      if (!sleep) continue;
      sleeper = worker;
      first_awake = std::min(first_awake, sleep->until);
    }
    if (!sleeper || first_awake - now() <= longest_doze) continue;
    blame(task, no_oversleeping,
          fmt::format("is ready, but {} sleeps and nobody will wake it", name_of(sleeper->thread)));
  }
}

/// A timer that is past its deadline may have fired, which the probes do not tell. But each was ahead at first.
void Auditor::check_timers() {
  // A poll is given a length of time, and a racing clock may jump before that begins.
  if (has_poller_ && setup_.timers != detail::Timers::patient) return;
  for (const auto& [timer, deadline] : timers_) {
    if (deadline <= now() || !do_free_workers_sleep_past(deadline)) continue;
    throw Violation{Verdict::illegal, std::string(served_timers),
                    "each worker that has no task will sleep past a deadline"};
  }
}

/// Those that wait for descriptors all wait for one object, which is no futex.
void Auditor::check_descriptors() {
  const auto polls = [&](const WorkerBook& worker) {
    const plain::Sleep* sleep = sleep_of(worker);
    return sleep && sleep->object == run_.sync_objects.find(&run_.descriptors);
  };
  if (!has_poller_ || !do_free_workers_sleep_past(now()) || std::ranges::any_of(workers_, polls)) return;
  throw Violation{Verdict::illegal, std::string(served_sockets), "each worker that has no task sleeps without them"};
}

void Auditor::blame(const TaskBook& task, std::string_view rule, std::string_view what) {
  culprit_ = &task;
  throw Violation{Verdict::illegal, std::string(rule), fmt::format("{} {}", name_of(task), what)};
}

std::string Auditor::name_of(const TaskBook& task) {
  return fmt::format("task {} ({})", task.id, task.name.empty() ? "unnamed" : task.name);
}

std::string Auditor::name_of(ThreadId thread) const {
  const bool works = std::ranges::count(workers_, thread, &WorkerBook::thread) > 0;
  return fmt::format("{} {}", works ? "worker" : "outside thread", thread);
}

std::vector<std::string> Auditor::history() const {
  constexpr std::size_t most_lines = 24;
  std::vector<std::string> lines;
  for (auto event = events_.rbegin(); event != events_.rend() && lines.size() < most_lines; ++event) {
    if (culprit_ && event->task != culprit_) continue;
    const std::string what = event->milestone ? text_of(*event->milestone)
                                              : fmt::format("{} -> {}", text_of(event->from), text_of(event->to));
    lines.push_back(
        fmt::format("step {:>5}  {:<16}  task {:<3} {}", event->step, name_of(event->thread), event->task->id, what));
  }
  std::ranges::reverse(lines);
  return lines;
}

}  // namespace twinrun::internals
