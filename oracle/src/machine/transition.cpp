#include "transition.hpp"

#include <algorithm>
#include <utility>

#include "interpreter.hpp"

namespace twinrun::oracle {
namespace {

class MoveExecution {
 public:
  MoveExecution(Machine& machine, State& state, const Move& move, std::vector<Move>& wakes)
      : machine_(machine), state_(state), move_(move), wakes_(wakes), task_(state.edit_task(move.task)) {}

  void apply() {
    if (move_.status == Status::blocked) {
      block();
    } else if (move_.op == Op::give_up) {
      unblock(move_.task);
      if (move_.object.kind == Value::Kind::rwlock) admit(move_.object);
      if (move_.object.kind == Value::Kind::semaphore) hand_out_permits(state_.edit_object(move_.object));
    } else if (!move_.object.is_object()) {
      on_tasks();
    } else if (move_.status == Status::ok) {
      on_object();
    }
  }

 private:
  void on_tasks() {
    const Step& step = task_.step;
    // clang-format off
    switch (move_.op) {
      case Op::spawn: spawn(); break;
      case Op::join: report(step.object.index()); break;
      case Op::end_scope: end_scope(); break;
      case Op::end: end(); break;
      case Op::timer: fire(); break;
      case Op::resume: resume(step.object.index()); break;
      case Op::suspend: task_.resumed = false; break;
      case Op::roam: task_.domain = step.first.data; break;
      // clang-format on
      case Op::cancel:
        machine_.occurred.cancellation = true;
        cancel(step.object.is_set() ? BlockPlace{step.object.index(), 0} : BlockPlace{move_.task, step.second.index()});
        break;
      case Op::fail:
        machine_.occurred.failing_task = true;
        cancel({move_.task, static_cast<std::uint32_t>(task_.blocks.size() - 1)});
        break;
      case Op::print:
        state_.printed += machine_.names.line(step.first.index()).size() + 1;
        machine_.enforce(&Limits::output, state_.printed, step.line);
        break;
      default:
        break;
    }
  }

  void on_object() {
    const Step& step = task_.step;
    if (move_.op == Op::load || ((move_.op == Op::cas || move_.op == Op::try_lock) && move_.value.data == 0)) return;
    Object& object = state_.edit_object(move_.object);
    // clang-format off
    switch (move_.op) {
      case Op::send:
      case Op::try_send: send(object, step.first); break;
      case Op::recv:
      case Op::try_recv: recv(object); break;
      case Op::select: commit_arm(object); break;
      case Op::close: close(object); break;
      case Op::lock:
      case Op::try_lock: grant(move_.task, {move_.object, false}); break;
      case Op::read_lock: grant(move_.task, {move_.object, true}); break;
      case Op::unlock: release({move_.object, false}); break;
      case Op::read_unlock: release({move_.object, true}); break;
      case Op::relock: object.owner = move_.task; break;
      case Op::acquire: object.set_permits(object.permits() - step.permits()); break;
      case Op::release: add_permits(object, step.permits()); break;
      case Op::notify_one: wake_first(object.waiters); break;
      case Op::notify_all: while (wake_first(object.waiters)) {} break;
      case Op::store:
      case Op::exchange: object.number = step.first.data; break;
      case Op::add: object.number = wrapping_add(object.number, step.first.data); break;
      case Op::cas: object.number = step.second.data; break;
      default: break;
    }
    // clang-format on
  }

  // Waiting.

  /// Calls `visit(queue, arm, offered)` for each queue in which a task's step waits.
  template <class Visit>
  void for_each_queue(const Task& task, Visit visit) {
    const auto queue = [&](Value object, bool sends) -> Fifo<Waiter>& {
      return sends ? state_.edit_object(object).senders : state_.edit_object(object).waiters;
    };
    const Step& step = task.step;
    if (step.object.is_object()) visit(queue(step.object, step.op == Op::send), no_index, step.first);
    if (step.op != Op::select) return;
    const std::vector<CompiledArm>& arms = select_of(machine_.program, task).arms;
    for (std::uint32_t arm = 0; arm < arms.size(); ++arm) {
      if (arms[arm].kind > Arm::Kind::send) continue;
      visit(queue(task.operands[2 * arm], arms[arm].kind == Arm::Kind::send), arm, task.operands[2 * arm + 1]);
    }
  }

  void block() {
    task_.step.blocked = true;
    for_each_queue(task_, [&](Fifo<Waiter>& queue, std::uint32_t arm, Value offered) {
      queue.push({move_.task, task_.ticket, arm, offered});
    });
    // The mutex keeps its place among what the task holds, since it is back before anything else can happen there.
    if (move_.op == Op::wait) state_.edit_object(task_.step.first).owner = no_index;
    machine_.occurred.timers |= timer_move(state_, move_.task, task_.timeouts.size()).has_value();
  }

  void unblock(TaskId id) {
    Task& task = state_.edit_task(id);
    task.step.blocked = false;
    ++task.ticket;
    for_each_queue(task, [&](Fifo<Waiter>& queue, std::uint32_t /*arm*/, Value /*offered*/) {
      while (!queue.empty() && state_.is_void(queue.front())) queue.pop_front();
      while (!queue.empty() && state_.is_void(queue.back())) queue.pop_back();
    });
  }

  void wake(TaskId id, std::uint32_t arm, Status status = Status::ok, Value value = {}) {
    unblock(id);
    wakes_.push_back({id, Op::wake, status, arm == no_index ? Move::no_choice : arm, {}, value});
    if (move_.object.is_object()) wakes_.back().object = move_.object;
  }

  bool wake_first(const Fifo<Waiter>& queue, Value value = {}) {
    if (queue.empty()) return false;
    wake(queue.front().task, queue.front().arm, Status::ok, value);
    return true;
  }

  // Channels.

  void send(Object& channel, Value value) {
    if (!wake_first(channel.waiters, value)) channel.buffer.push(value);
  }

  void recv(Object& channel) {
    if (!channel.senders.empty()) {
      channel.buffer.push(channel.senders.front().offered);
      wake_first(channel.senders);
    }
    channel.buffer.pop_front();
  }

  void commit_arm(Object& channel) {
    if (select_of(machine_.program, task_).arms[move_.choice].kind == Arm::Kind::send) {
      send(channel, task_.operands[2 * move_.choice + 1]);
    } else {
      recv(channel);
    }
  }

  void close(Object& channel) {
    channel.closed = true;
    for (const Fifo<Waiter>* queue : {&channel.waiters, &channel.senders}) {
      while (!queue->empty()) {
        const Waiter waiter = queue->front();
        wake(waiter.task, waiter.arm == no_index ? no_index : first_arm_on_channel(waiter.task), Status::closed);
      }
    }
  }

  /// A select may wait at both ends of one channel.
  [[nodiscard]] std::uint32_t first_arm_on_channel(TaskId id) const {
    std::uint32_t arm = 0;
    while (state_.task(id).operands[2 * arm] != move_.object) ++arm;
    return arm;
  }

  // Locks.

  void grant(TaskId id, Hold hold) {
    Object& lock = state_.edit_object(hold.lock);
    if (hold.shared) {
      ++lock.number;
    } else {
      lock.owner = id;
    }
    state_.edit_task(id).holds.push_back(hold);
  }

  void release(Hold hold) {
    Object& lock = state_.edit_object(hold.lock);
    if (hold.shared) {
      --lock.number;
    } else {
      lock.owner = no_index;
    }
    task_.holds.erase(std::prev(std::find(task_.holds.rbegin(), task_.holds.rend(), hold).base()));
    admit(hold.lock);
  }

  /// Lets in the waiters at the front of a read-write lock's queue.
  void admit(Value which) {
    const Object& lock = state_.edit_object(which);
    while (!lock.waiters.empty() && lock.owner == no_index) {
      const TaskId first = lock.waiters.front().task;
      const bool shared = state_.task(first).step.op == Op::read_lock;
      if (!shared && lock.number > 0) return;
      grant(first, {which, shared});
      wake_first(lock.waiters);
    }
  }

  // Semaphores.

  void add_permits(Object& semaphore, std::uint64_t count) {
    const std::uint64_t sum = semaphore.permits() + count;
    semaphore.set_permits(sum < count ? UINT64_MAX : sum);
    hand_out_permits(semaphore);
  }

  /// The first waiter that wants more than there is holds up all behind it.
  void hand_out_permits(Object& semaphore) {
    while (!semaphore.waiters.empty()) {
      const std::uint64_t wanted = state_.task(semaphore.waiters.front().task).step.permits();
      if (wanted > semaphore.permits()) return;
      semaphore.set_permits(semaphore.permits() - wanted);
      wake_first(semaphore.waiters);
    }
  }

  // Tasks.

  void spawn() {
    const Step& step = task_.step;
    const auto id = static_cast<TaskId>(state_.tasks.size());
    machine_.enforce(&Limits::tasks, id, step.line);
    const std::uint32_t index = step.second.index();
    OpenBlock& scope = task_.blocks[index];
    ++scope.running;
    state_.tasks.emplace_back(Task{.name = machine_.names.child(task_.name, ++task_.children_made),
                                   .scope = {move_.task, index},
                                   .older_sibling = std::exchange(scope.youngest_child, id),
                                   .domain = task_.domain});
    // A server does not see itself.
    const OpenBlock root{.cancelled = scope.cancelled,
                         .handlers = task_.blocks[step.hidden ? index - 1 : index].handlers};
    Interpreter(machine_, state_, id)
        .start(step.hidden ? machine_.program.server : step.first.index(), task_.operands, root);
  }

  void end() {
    task_.ended = true;
    task_.blocks = {};
    if (move_.task == 0) return;
    OpenBlock& scope = state_.edit_block(task_.scope);
    --scope.running;
    if (!task_.failed()) return;
    machine_.occurred.failing_task = true;
    ++scope.failures;
    cancel(task_.scope);
  }

  void report(TaskId id) {
    if (!state_.task(id).failed() || state_.task(id).reported) return;
    Task& failed = state_.edit_task(id);
    failed.reported = true;
    --state_.edit_block(failed.scope).failures;
  }

  /// The scope reports what is left, so that a later join does not look for it.
  void end_scope() {
    const OpenBlock& scope = task_.blocks.back();
    for (TaskId child = scope.youngest_child; scope.failures > 0; child = state_.task(child).older_sibling)
      report(child);
  }

  void fire() {
    if (std::cmp_less(move_.choice, task_.timeouts.size())) {
      const std::uint32_t index = task_.timeouts[move_.choice];
      task_.blocks[index].fired = true;
      cancel({move_.task, index});
    } else {
      wake(move_.task, task_.step.op == Op::select ? task_.step.first.index() : no_index);
    }
  }

  void resume(TaskId id) {
    const Task& target = state_.task(id);
    if (target.step.blocked && target.step.op == Op::suspend) {
      wake(id, no_index);
    } else if (!target.ended) {
      state_.edit_task(id).resumed = true;
    }
  }

  /// Marks a block and all under it. Each block is marked once in its life, so the cost for each step stays constant.
  void cancel(BlockPlace origin) {
    for (std::vector<BlockPlace> pending{origin}; !pending.empty();) {
      BlockPlace place = pending.back();
      pending.pop_back();
      for (; place.index < state_.task(place.task).blocks.size(); ++place.index) {
        if (state_.block(place).cancelled || state_.block(place).kind == OpenBlock::Kind::shield) break;
        OpenBlock& reached = state_.edit_block(place);
        reached.cancelled = true;
        for (TaskId child = reached.youngest_child; child != no_index; child = state_.task(child).older_sibling) {
          pending.push_back({child, 0});
        }
      }
    }
  }

  Machine& machine_;
  State& state_;
  const Move& move_;
  std::vector<Move>& wakes_;
  Task& task_;
};

}  // namespace

void change_shared_state(Machine& machine, State& state, const Move& move, std::vector<Move>& wakes) {
  MoveExecution(machine, state, move, wakes).apply();
}

}  // namespace twinrun::oracle
