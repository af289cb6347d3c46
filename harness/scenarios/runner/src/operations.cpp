// The operations that are written as calls. Each looks at its arguments before it takes its step.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>
#include <memory>

#include <twinrun/print.hpp>
#include <twinrun/scheduling.hpp>
#include <twinrun/suspension.hpp>
#include <twinrun/time.hpp>

#include "interpreter.hpp"

namespace twinrun::runner {
namespace {

using oracle::Builtin;

constexpr Integer greatest_integer = std::numeric_limits<Integer>::max();
/// What the runtime and the trace's labels keep of an object, with the object itself.
constexpr std::size_t bytes_of_object = 512;

Integer in_range(Builtin builtin, const Value& value, Integer least, Integer most, std::uint32_t line) {
  const auto number = as<Integer>(value, line);
  if (number >= least && number <= most) return number;
  const std::string range = most == greatest_integer ? "or more" : fmt::format("to {}", most);
  throw ScenarioPanic(fmt::format("{} takes {} {}, not {}", to_string(builtin), least, range, number), line);
}

template <class Primitive, class... Arguments>
Value add_object(TaskContext& maker, std::string_view label, Arguments... arguments) {
  auto object = std::make_unique<ObjectOf<Primitive>>(arguments...);
  object->maker = &maker;
  object->ordinal = ++maker.objects_made;
  object->label = label;
  const Value value = object.get();
  maker.objects.push_back(std::move(object));
  return value;
}

}  // namespace

Flow Interpreter::operate(const Statement& statement, Frame& frame) {
  const Builtin builtin = statement.builtin;
  if (builtin == Builtin::print) return print(statement, frame);

  std::array<Value, 3> values;
  for (std::size_t index = 0; index < statement.arguments.size(); ++index) {
    values.at(index) = in(frame).value_of(statement.arguments[index]);
  }
  const Arguments arguments(values.data(), statement.arguments.size());
  const Location where = location_of(statement.position);

  if (builtin <= Builtin::atomic) return make_object(statement, arguments);
  if (builtin <= Builtin::close) return use_channel(builtin, arguments, where);
  if (builtin <= Builtin::notify_all) return synchronise(builtin, arguments, where);
  if (builtin <= Builtin::cas || builtin == Builtin::exchange) return use_atomic(builtin, arguments, where);
  switch (builtin) {
    case Builtin::join:
    case Builtin::cancel:
    case Builtin::self:
    case Builtin::resume:
      return use_task(builtin, arguments, frame, where);
    case Builtin::assert_that: {
      const std::string message = arguments.size() > 1 ? printed(arguments[1], where.line) : "assertion failed";
      if (as<Integer>(arguments[0], where.line) == 0) throw ScenarioPanic(message, where.line);
      return {};
    }
    case Builtin::panic:
      throw ScenarioPanic(printed(arguments[0], where.line), where.line);
    case Builtin::perform:
      return perform(statement, arguments[0]);
    case Builtin::wake:
      return wake(as<TaskValue>(arguments[0], where.line), where);
    case Builtin::parallel_hash:
      return parallel_hash(in_range(builtin, arguments[0], 0, oracle::most_hashed, where.line), where);
    case Builtin::oversleep:
      return oversleep(where);
    case Builtin::overflow:
      return overflow(where);
    default:
      return use_scheduler(builtin, arguments, where);
  }
}

Flow Interpreter::make_object(const Statement& statement, Arguments arguments) {
  const Location where = location_of(statement.position);
  const std::string_view label = statement.target ? std::string_view(statement.target->name) : std::string_view();
  const auto count = [&]() -> std::size_t {
    return in_range(statement.builtin, arguments[0], 0, greatest_integer, where.line);
  };
  session_.take_memory(bytes_of_object, where.line);
  // clang-format off
  switch (statement.builtin) {
    case Builtin::channel: return Flow::giving(add_object<ChannelEnds>(task_, label, count(), where));
    case Builtin::mutex: return Flow::giving(add_object<RawMutex>(task_, label, where));
    case Builtin::rwlock: return Flow::giving(add_object<RawRwLock>(task_, label, where));
    case Builtin::semaphore: return Flow::giving(add_object<Semaphore>(task_, label, count(), where));
    case Builtin::condvar: return Flow::giving(add_object<Condvar>(task_, label, where));
    default: return Flow::giving(add_object<Atomic<Integer>>(task_, label, as<Integer>(arguments[0], where.line), where));
  }
  // clang-format on
}

Flow Interpreter::use_channel(Builtin builtin, Arguments arguments, Location where) {
  const Value& channel = arguments[0];
  const ChannelEnds& ends = primitive_in<ChannelEnds>(channel, where.line);
  switch (builtin) {
    case Builtin::send:
      return step(Op::send, channel, arguments[1], where,
                  [&] { return valueless(ends.sender.send(arguments[1], where)); });
    case Builtin::try_send:
      return step(Op::try_send, channel, arguments[1], where,
                  [&] { return valueless(ends.sender.try_send(arguments[1], where)); });
    case Builtin::recv:
      return step(Op::recv, channel, Unset(), where, [&] { return ends.receiver.recv(where); });
    case Builtin::try_recv:
      return step(Op::try_recv, channel, Unset(), where, [&] { return ends.receiver.try_recv(where); });
    default:
      return step(Op::close, channel, Unset(), where, [&] { return ends.sender.close(where), valueless(); });
  }
}

Flow Interpreter::synchronise(Builtin builtin, Arguments arguments, Location where) {
  const Value& object = arguments[0];
  switch (builtin) {
    case Builtin::lock:
    case Builtin::read_lock:
      return lock({object, builtin == Builtin::read_lock}, where);
    case Builtin::unlock:
    case Builtin::read_unlock:
      return unlock({object, builtin == Builtin::read_unlock}, where);
    case Builtin::try_lock: {
      auto& mutex = primitive_in<RawMutex>(object, where.line);
      return step(Op::try_lock, object, Unset(), where, [&]() -> Result<Value> {
        const bool taken = mutex.try_lock(where);
        if (taken) keep({object});
        return Integer{taken};
      });
    }
    case Builtin::acquire:
    case Builtin::release:
      return use_semaphore(builtin, arguments, where);
    default:
      break;
  }
  auto& condvar = primitive_in<Condvar>(object, where.line);
  if (builtin == Builtin::notify_one) {
    return step(Op::notify_one, object, Unset(), where, [&] { return condvar.notify_one(where), valueless(); });
  }
  if (builtin == Builtin::notify_all) {
    return step(Op::notify_all, object, Unset(), where, [&] { return condvar.notify_all(where), valueless(); });
  }
  auto& mutex = primitive_in<RawMutex>(arguments[1], where.line);
  return step(Op::wait, object, Unset(), where, [&] { return valueless(condvar.wait(mutex, where)); });
}

Flow Interpreter::use_semaphore(Builtin builtin, Arguments arguments, Location where) {
  const Value& object = arguments[0];
  auto& semaphore = primitive_in<Semaphore>(object, where.line);
  const Integer count = arguments.size() > 1 ? in_range(builtin, arguments[1], 0, greatest_integer, where.line) : 1;
  const Value shown = count == 1 ? Value() : Value(count);
  if (builtin == Builtin::release) {
    return step(Op::release, object, shown, where, [&] { return semaphore.release(count, where), valueless(); });
  }
  return step(Op::acquire, object, Unset(), where, [&] {
    const Result<> result = semaphore.acquire(count, where);
    if (result && task_.under_way) task_.under_way->value = shown;
    return valueless(result);
  });
}

Flow Interpreter::use_atomic(Builtin builtin, Arguments arguments, Location where) {
  const Value& object = arguments[0];
  auto& atomic = primitive_in<Atomic<Integer>>(object, where.line);
  if (builtin == Builtin::load) {
    return step(Op::load, object, Unset(), where, [&]() -> Result<Value> { return atomic.load(where); });
  }
  auto operand = as<Integer>(arguments[1], where.line);
  if (builtin == Builtin::store) {
    return step(Op::store, object, operand, where, [&] { return atomic.store(operand, where), valueless(); });
  }
  if (builtin == Builtin::add) {
    return step(Op::add, object, Unset(), where, [&]() -> Result<Value> { return atomic.fetch_add(operand, where); });
  }
  if (builtin == Builtin::exchange) {
    return step(Op::exchange, object, Unset(), where,
                [&]() -> Result<Value> { return atomic.exchange(operand, where); });
  }
  const auto desired = as<Integer>(arguments[2], where.line);
  return step(Op::cas, object, Unset(), where,
              [&]() -> Result<Value> { return Integer{atomic.compare_exchange(operand, desired, where)}; });
}

Flow Interpreter::use_task(Builtin builtin, Arguments arguments, const Frame& frame, Location where) {
  if (builtin == Builtin::self) {
    if (task_.own_handle == TaskHandle()) task_.own_handle = this_task();
    return Flow::giving(TaskValue{&task_, &task_.own_handle});
  }
  if (arguments.empty()) {
    return step(Op::cancel, Unset(), Unset(), where, [&] { return frame.scope->scope.cancel(where), valueless(); });
  }
  const auto task = as<TaskValue>(arguments[0], where.line);
  if (builtin == Builtin::cancel) {
    return step(Op::cancel, task, Unset(), where, [&] { return task.handle->cancel(where), valueless(); });
  }
  if (builtin == Builtin::resume) {
    return step(Op::resume, task, Unset(), where, [&] { return resume(*task.handle, where), valueless(); });
  }
  begin_step(Op::join, task, Unset(), where);
  const std::optional<TaskPanic> failure = task.handle->wait(where);
  end_step(failure ? trace::Status::panicked : trace::Status::ok);
  if (failure) std::rethrow_exception(failure->error);
  // After the verdict a join may give up on a task that is still running.
  return run_.over() ? Flow::cancellation() : Flow::giving(task.state->result);
}

Flow Interpreter::use_scheduler(Builtin builtin, Arguments arguments, Location where) {
  const auto argument_in = [&](Integer least, Integer most) {
    return in_range(builtin, arguments[0], least, most, where.line);
  };
  switch (builtin) {
    case Builtin::yield:
      return perform_builtin(Op::yield, Integer{0}, where, [&] { return yield(where), Result<>(); });
    case Builtin::suspend:
      return perform_builtin(Op::suspend, Integer{0}, where, [&] { return suspend(where), Result<>(); });
    case Builtin::roam: {
      const Integer domain = argument_in(0, oracle::domain_count - 1);
      return perform_builtin(Op::roam, domain, where, [&] { return roam(domain, where), Result<>(); });
    }
    case Builtin::sleep: {
      const auto duration = duration_of(as<Integer>(arguments[0], where.line));
      const auto timer = note_timer(duration);
      return perform_builtin(Op::sleep, arguments[0], where, [&] { return sleep(duration, where); });
    }
    case Builtin::choose: {
      const Integer options = argument_in(1, greatest_integer);
      Integer chosen = 0;
      step(Op::choose, Unset(), Unset(), where, [&] {
        chosen = static_cast<Integer>(choose(options, where));
        if (task_.under_way) task_.under_way->choice = chosen;
        return valueless();
      });
      return Flow::giving(chosen);
    }
    case Builtin::priority:
      set_priority(static_cast<Priority>(argument_in(0, oracle::priority_count - 1)));
      return {};
    case Builtin::budget:
      grant_budget(std::min<Integer>(argument_in(0, greatest_integer), std::numeric_limits<unsigned>::max()));
      return {};
    default:
      return Flow::giving(Integer{current_domain()});
  }
}

Flow Interpreter::print(const Statement& statement, const Frame& frame) {
  const Location where = location_of(statement.position);
  std::string line;
  for (std::string_view separator; const oracle::Expr& argument : statement.arguments) {
    line.append(std::exchange(separator, " ")).append(printed(in(frame).value_of(argument), where.line));
    if (line.size() > session_.limits.output) session_.refuse(&oracle::Limits::output, where.line);
  }
  session_.count_output(line.size() + 1, where.line);
  return step(Op::print, Unset(), Unset(), where, [&] {
    if (task_.under_way) task_.under_way->text = trace::quote(line);
    return print_line(line, where), valueless();
  });
}

}  // namespace twinrun::runner
