// What happens around every operation: counting it, and in an observed run logging it.
#include <algorithm>

#include "interpreter.hpp"

namespace twinrun::runner {
namespace {

trace::Status status_of(Error error) {
  // clang-format off
  switch (error) {
    case Error::closed: return trace::Status::closed;
    case Error::empty: return trace::Status::empty;
    case Error::full: return trace::Status::full;
    default: return trace::Status::cancelled;
  }
  // clang-format on
}

Flow flow_of(Error error) {
  // clang-format off
  switch (error) {
    case Error::closed: return Flow::giving(Symbol::closed);
    case Error::empty: return Flow::giving(Symbol::empty);
    case Error::full: return Flow::giving(Symbol::full);
    default: return Flow::cancellation();
  }
  // clang-format on
}

}  // namespace

Flow Interpreter::step(Op op, const Value& object, const Value& offered, Location where,
                       detail::FunctionRef<Result<Value>()> operation) {
  begin_step(op, object, offered, where);
  try {
    const Result<Value> result = operation();
    if (!result) {
      end_step(status_of(result.error()));
      return flow_of(result.error());
    }
    end_step(trace::Status::ok, *result);
    return is_set(*result) ? Flow::giving(*result) : Flow();
  } catch (const Panic& misuse) {
    end_step(trace::Status::panicked);
    throw ScenarioPanic(misuse.what(), where.line);
  }
}

void Interpreter::count_step() {
  task_.idle_steps = 0;
  if (session_.pace && !session_.pace->admit_step()) run_.stop(Verdict::livelock);
}

void Interpreter::begin_step(Op op, const Value& object, const Value& offered, Location where) {
  count_step();
  if (!session_.options.logged) return;
  task_.under_way = {.op = op, .object = object, .value = offered, .line = where.line, .began = session_.pace->stamp()};
}

void Interpreter::end_step(trace::Status status, const Value& received) {
  if (!task_.under_way) return;
  LoggedOperation& seen = *task_.under_way;
  seen.ended = session_.pace->stamp();
  seen.status = status;
  if (is_set(received)) seen.value = received;
  if (!run_.over() && task_.log.size() < session_.limits.steps) task_.log.push_back(std::move(seen));
  task_.under_way.reset();
}

std::chrono::nanoseconds Interpreter::duration_of(Integer milliseconds) const {
  // A century is for ever, and a deadline so far off still fits in the clock.
  constexpr Integer century = std::chrono::milliseconds(std::chrono::years(100)).count();
  return std::chrono::milliseconds(
      std::clamp<Integer>(milliseconds, 0, session_.options.short_durations ? 1 : century));
}

Pace::Timer Interpreter::note_timer(std::chrono::nanoseconds duration) const {
  return {session_.pace ? &*session_.pace : nullptr, duration};
}

}  // namespace twinrun::runner
