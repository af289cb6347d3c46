// Cases in which a program breaks a rule. It must panic, and the runtime must go on.
#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <tuple>
#include <utility>

#include <twinrun/launch/execute.hpp>
#include <twinrun/net/blocking.hpp>
#include <twinrun/seeded/controller.hpp>
#include <twinrun/twinrun.hpp>

#include "case.hpp"

namespace twinrun::internals {
namespace {

constexpr std::string_view misuse_panics = "a misuse panics";

std::string panic_of(detail::FunctionRef<void()> misuse) try {
  misuse();
  return "";
} catch (const Panic& panic) {
  return panic.what();
}

void bad_arguments(Outside&) {
  with_scope([](Scope& scope) {
    const auto refuses = [&](const TaskOptions& options) { return throws([&] { start(scope, options, [] {}); }); };
    require(refuses({.domain = 1}) && refuses({.stack_size = (16 << 10) - 1}) && refuses({.stack_size = (1 << 30) + 1}),
            misuse_panics);
    require(!refuses({.domain = 0}) && !refuses({.stack_size = 16 << 10}) && !refuses({.stack_size = 2 << 20}),
            "a task may have any stack size within the limits");
    const auto maker = scope.spawn([] { return std::make_unique<int>(); });
    require(maker.join() != nullptr && throws([&] { maker.join(); }), "a move-only result is taken once");
  });
  const Lazy<int> circular([&]() -> int { return *circular; });
  for (const std::function<void()>& misuse : std::initializer_list<std::function<void()>>{
           [] { choose(0); }, [] { random(0); }, [] { roam(1); }, [] { TaskHandle().cancel(); },
           [] { std::ignore = Sender<int>().send(0); }, [] { Barrier(0); },
           [] { SignalListener(std::initializer_list<int>()); }, [&] { circular.get(); }}) {
    require(throws(misuse), misuse_panics);
  }
  require(std::string_view(panic_of([&] { circular.get(); })).contains("its own value"),
          "a panic says what the misuse was");
  if (const detail::Controller* controller = detail::this_record().controller) {
    with_scope([&](Scope& scope) {
      const auto before = controller->steps_taken();
      throws([] { choose(0); }), throws([] { random(0); }), throws([] { roam(1); });
      throws([&] { start(scope, {.domain = 1}, [] {}); });
      require(controller->steps_taken() == before, "a call with a bad argument takes no step");
    });
  }
}

void run_within_a_task(Outside&) {
  require(throws([] { launch::execute(Runtime::p1, {}, [] {}); }), misuse_panics);
}

void spawn_from_another_run(Outside&) {
  with_scope([](Scope& scope) {
    const auto spawn_here = [&] { require(throws([&] { start(scope, {}, [] {}); }), misuse_panics); };
    blocking([&] { launch::execute(Runtime::p1, {}, spawn_here); });
  });
}

/// `lock` gives a guard, and `is_free` says whether it could be had again.
void guard_in_wrong_hands(const auto& lock, const std::function<bool()>& is_free) {
  const auto drop_and = [&](void (*go_on)()) {
    auto guard = std::make_optional(lock());
    require(throws([&] { together({{"stranger", [&] { guard.reset(), go_on(); }}}); }) && is_free(),
            "a guard that another task destroys frees its lock, and that task panics");
  };
  drop_and([] {});
  drop_and([] {
    require(throws([] { std::ignore = cancelled(); }), "a destructor's misuse panics at the next operation");
    require(!throws([] { std::ignore = cancelled(); }), "a destructor's misuse panics once");
    throw Panic("on purpose");
  });
  auto guard = std::make_optional(lock());
  require(throws<int>([&] { together({{"stranger", [&] { guard.reset(), throw 7; }}}); }),
          "a destructor's misuse does not hide the task's own failure");
  Semaphore has_no_handle(0);
  const auto spawn_stranger = [&](Scope& scope) {
    scope.spawn([&, held = lock()]() mutable { return has_no_handle.acquire().value(), std::move(held); });
    has_no_handle.release();
  };
  require(throws([&] { with_scope(spawn_stranger); }), "a guard in a result that nobody takes is its task's misuse");
  guard.emplace(lock());
  together({{"stranger", [&] { require(throws([&] { guard->unlock(); }), misuse_panics); }}});
  blocking([&] { require(throws([&] { guard->unlock(); }), misuse_panics), guard.reset(); });
  require(is_free(), "a guard may be destroyed outside any task");
}

void misused_mutex(Outside&) {
  Mutex<int> mutex;
  guard_in_wrong_hands([&] { return mutex.lock().value(); }, [&] { return mutex.try_lock().has_value(); });
  RawMutex raw;
  Condvar condition;
  require(throws([&] { raw.unlock(); }) && throws([&] { std::ignore = condition.wait(raw); }), misuse_panics);
  raw.lock().value();
  require(throws([&] { std::ignore = raw.lock(); }) && !raw.try_lock(), misuse_panics);
  raw.unlock();
}

void misused_rwlock(Outside&) {
  RwLock<int> shared;
  const auto is_free = [&] { return shared.lock().has_value(); };
  guard_in_wrong_hands([&] { return shared.lock().value(); }, is_free);
  guard_in_wrong_hands([&] { return shared.read_lock().value(); }, is_free);
  RawRwLock raw;
  raw.read_lock().value(), raw.read_lock().value(), raw.read_unlock(), raw.read_unlock();
  require(throws([&] { raw.read_unlock(); }) && throws([&] { raw.unlock(); }), misuse_panics);
  raw.lock().value();
  require(throws([&] { std::ignore = raw.read_lock(); }), misuse_panics);
  together({{"reader", [&] {
               require(!timeout(20us, [&] { return raw.read_lock(); }) && throws([&] { raw.read_unlock(); }),
                       misuse_panics);
             }}});
  raw.unlock();
  require(throws([&] { raw.read_unlock(); }), misuse_panics);
}

/// One of each way into the runtime. All would finish at once.
void try_operations(const std::function<void(detail::FunctionRef<void()>)>& attempt) {
  RawMutex mutex;
  const auto ends = channel<int>(1);
  attempt([&] { mutex.lock().value(), mutex.unlock(); });
  attempt([&] { ends.first.send(0).value(); });
  attempt([] { yield(); });
  attempt([] { with_scope([](Scope&) {}); });
}

void blocking_in_a_callback(Outside&) {
  try_operations([](auto operation) {
    const ForeignCallback callback;
    require(throws(operation), "an operation that can block panics in a foreign callback");
  });
  blocking([] {
    const ForeignCallback does_nothing;
    require(throws([] { yield(); }), "a thread that is no task may use no operation");
    require(throws([] { std::ignore = parallel::reduce(std::array{1}, 0); }),
            "a thread that is no task may use no operation");
  });
}

void no_switch_in_a_callback(Outside&) {
  bool bystander_ran = false;
  with_scope([&](Scope& scope) {
    start(scope, {.name = "bystander"}, [&] { bystander_ran = true; });
    {
      const ForeignCallback callback;
      for (int unit = 0; unit < 2 * detail::full_budget; ++unit) std::ignore = cancelled();
      require(!bystander_ran, "a task stays on its thread in a foreign callback");
    }
    std::ignore = cancelled();
    require(bystander_ran, "a turn that ran out in a foreign callback ends after it");
  });
}

[[gnu::noinline]] void with_stack_used_up(detail::FunctionRef<void()> body) {
  std::array<char, 80 << 10> frame;
  const volatile char* const volatile keeps_frame = frame.data();
  body();
  std::ignore = keeps_frame;
}

void past_the_stack_limit(Outside&) {
  const auto go_deep = [] {
    *TaskLocal<int>() = 0;  // From here on the task has room for a deferred panic, and none in it.
    try_operations([](auto operation) {
      require(throws([&] { with_stack_used_up(operation); }), "an operation past the stack limit panics");
      operation();
    });
    const auto unwind = [] {
      const auto last_words = at_destruction([] { yield(); });
      throw Panic("on purpose");
    };
    require(throws([&] { with_stack_used_up(unwind); }), "no second panic comes during unwinding");
  };
  with_scope([&](Scope& scope) { start(scope, {.name = "deep", .stack_size = 64 << 10}, go_deep); });
}

constexpr auto listed_misuse_cases = std::to_array<Case>({
    {"bad_arguments", bad_arguments, in_any_mode, twice_in_each},
    {"run_within_a_task", run_within_a_task, in_any_mode, twice_in_each},
    {"spawn_from_another_run", spawn_from_another_run, on_any, twice_in_each},
    {"misused_mutex", misused_mutex, in_any_mode, twice_in_each},
    {"misused_rwlock", misused_rwlock, in_any_mode, twice_in_each},
    {"blocking_in_a_callback", blocking_in_a_callback, in_any_mode, twice_in_each},
    {"no_switch_in_a_callback", no_switch_in_a_callback, on_one_worker, 100},
    {"past_the_stack_limit", past_the_stack_limit, in_any_mode, twice_in_each},
});

}  // namespace

std::span<const Case> misuse_cases() { return listed_misuse_cases; }

}  // namespace twinrun::internals
