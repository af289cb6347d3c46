// What every intercepted function begins with, and how it takes its steps.
#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <string>

#include <twinrun/core/call.hpp>

#include "controlled_run.hpp"
#include "platform/frames.hpp"
#include "platform/real.hpp"

namespace twinrun::plain {

using detail::Op;
using detail::Status;
using Timeout = std::optional<std::chrono::nanoseconds>;

/// This library's own code, which a test's body calls through twinrun's API. Its calls are not the program's.
extern constinit AddressRange own_code;

inline constexpr const char* real_randomness = "real randomness cannot be replayed; give the program a fixed seed";

/// One call by the program. While it lives, what the thread does is twinrun's work.
class Interception {
 public:
  [[gnu::always_inline]] Interception() : Interception(Caller::here()) {}
  [[gnu::always_inline]] explicit Interception(Caller from)
      : caller(true_caller(from)), thread_(own_code.contains(caller.returns_to) ? nullptr : running) {
    if (thread_) running = nullptr;
  }
  [[gnu::always_inline]] ~Interception() {
    if (thread_) running = thread_;
  }
  Interception(const Interception&) = delete;
  Interception& operator=(const Interception&) = delete;

  /// If not, the call is to be passed on to the system.
  explicit operator bool() const { return thread_ != nullptr; }
  Thread& thread() const { return *thread_; }
  ControlledRun& run() const { return thread_->run; }
  ThreadClock& clock() const { return thread_->clock; }

  SiteId site() {
    if (site_ == 0) site_ = thread_->calls.site_at(caller.outside_standard_library().returns_to, run().process.sites);
    return site_;
  }
  /// In a thread that runs only a library's code, that is where it was started.
  Location where() {
    const Location own = run().process.sites.describe(site()).where;
    const Location& started = thread_->task.origin.spawned;
    return own.line != 0 ? own : Location(started.file, started.line, own.column);
  }

  /// Tells the race detector.
  void access(const volatile void* address, std::size_t size, AccessKind kind);
  /// Whether the caller's accesses can be ordered: it is instrumented, or is the C++ library at work for the program.
  bool is_watched() const;

  AtomicLocation& atomic_at(const volatile void* address) { return object_in(run().atomics, address, "atomic"); }
  SyncObject& variable_at(const volatile void* address) {
    return object_in(run().racing_variables, address, "variable");
  }
  SyncObject& object_at(const volatile void* address, const char* kind);

  [[noreturn]] void refuse(const std::string& call, const char* why) { run().refuse(thread(), call, why, where()); }
  [[noreturn]] void panic(std::string message) { run().end(thread(), Verdict::panic, std::move(message), where()); }

  const Caller caller;

 private:
  [[gnu::always_inline]] static Caller true_caller(Caller from) {
    if (!own_code.contains(from.returns_to) || !running) return from;
    return std::exchange(running->passed_on, std::nullopt).value_or(from);
  }
  template <class T>
  T& object_in(ObjectTable<T>& table, const volatile void* address, const char* kind) {
    if (T* known = table.find(address)) return *known;
    // A bad address must fault now, while it is known whose fault that is.
    faulting_for = thread_;
    [[maybe_unused]] const char first = *static_cast<const volatile char*>(address);
    faulting_for = nullptr;
    return named(table.add(address, kind, where()), address);
  }
  template <class T>
  T& named(T& object, const volatile void* address) {
    if (run().traced) name_after_variable(object, address);
    return object;
  }
  static void name_after_variable(detail::Object& object, const volatile void* address);

  Thread* const thread_;
  SiteId site_ = 0;
};

/// Makes the program's call of one function a call of `intercepted`, for which the first is another name.
template <class Function, class... Arguments>
[[gnu::always_inline]] inline auto pass_to(Function* intercepted, Arguments... arguments) {
  if (running) running->passed_on = Caller::here();
  return intercepted(arguments...);
}

/// One step of the program's. Where no other thread could tell, it is left out.
class Operation {
 public:
  Operation(Interception& from, Op op, const detail::Object* object);
  ~Operation() { thread_.is_in_operation = false; }
  Operation(const Operation&) = delete;
  Operation& operator=(const Operation&) = delete;

  /// Returns when the strategy has picked it, which it can only while `condition` holds.
  void step(detail::Condition condition = {});
  /// The same, and it is never left out.
  void step_always(detail::Condition condition = {});
  /// Waits until the queue is served, or perhaps for no reason. Returns false if the time ran out.
  bool wait(detail::WaitQueue& queue, Timeout timeout = {});
  /// Sleeps with no step and no event until the task's wait, which is open, has been decided.
  detail::Decision park(Timeout timeout);

  void record(Status status = Status::ok) const {
    if (has_stepped_) call.record(status);
  }
  template <class F>
  void record(F value) const {
    if (has_stepped_) call.record(Status::ok, value);
  }

  detail::Call call;

 private:
  Thread& thread_;
  bool has_stepped_ = false;
};

/// Gives how many it woke. If there is a choice, the strategy makes it.
std::size_t wake_waiters(Interception& from, detail::WaitQueue& queue, std::size_t most = SIZE_MAX);
/// Whether a wait or a weak compare-and-swap is to end for no reason this time.
bool is_spurious(Interception& from);
void yield_step(Interception& from);
void await_end(Interception& from, Thread& other);

/// What that clock reads when a run begins.
std::chrono::nanoseconds origin_of(clockid_t clock);
/// The time from now to `deadline` on that clock, in virtual time.
std::chrono::nanoseconds time_until(Interception& from, clockid_t clock, const timespec& deadline);
std::chrono::nanoseconds duration_of(const timespec& time);

}  // namespace twinrun::plain
