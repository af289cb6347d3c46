// The operations that involve threads that are no tasks.
#include <cstdint>
#include <functional>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include <twinrun/core/call.hpp>
#include <twinrun/parallel.hpp>
#include <twinrun/platform/sync.hpp>
#include <twinrun/suspension.hpp>

#include "interpreter.hpp"

namespace twinrun::runner {
namespace {

/// The thread gets the only copy of the Waker, so it both calls and destroys it.
void wake_from_new_thread(Waker waker) {
  detail::sync::Thread thread;
  thread.start([](void* given) { Waker(std::move(*static_cast<Waker*>(given))).wake(); }, &waker);
  thread.join();
}

/// The hash of some numbers in a row. Joining two is associative but does not commute, so a wrong order shows.
struct RowHash {
  std::uint64_t value = 0;
  std::uint64_t weight = 1;  ///< What the hash of the numbers before these is multiplied by.

  static RowHash of(std::uint64_t number) { return {number, 31}; }
  RowHash operator+(const RowHash& next) const { return {value * next.weight + next.value, weight * next.weight}; }
};

}  // namespace

Flow Interpreter::wake(const TaskValue& task, Location where) {
  return step(Op::resume, task, Unset(), where, [&] {
    // A Waker takes no step of its own, but the strategy must decide when it is called.
    detail::Call call(Op::resume, &detail::record_of(*task.handle).identity, where, detail::CallKind::quiet);
    call.step();
    if (call.task.controller || !detail::has_threads) {
      Waker(*task.handle).wake();
    } else {
      wake_from_new_thread(Waker(*task.handle));
    }
    call.record(trace::Status::ok);
    return valueless();
  });
}

/// The first half of the numbers goes through `map` and `reduce`, and the second through `fold`.
Flow Interpreter::parallel_hash(Integer count, Location where) {
  for (Integer counted = 0; counted < count; ++counted) count_statement(where.line);
  std::vector<std::uint64_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  const std::span all(numbers);
  const std::size_t half = all.size() / 2;
  const auto append = [](RowHash hash, std::uint64_t number) { return hash + RowHash::of(number); };

  const std::vector<RowHash> singles = parallel::map(all.first(half), &RowHash::of, where);
  const RowHash first = parallel::reduce(singles, RowHash(), std::plus(), where);
  const RowHash second = parallel::fold(all.subspan(half), RowHash(), append, std::plus(), where);
  return Flow::giving(static_cast<Integer>((first + second).value));
}

}  // namespace twinrun::runner
