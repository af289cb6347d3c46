#pragma once

#include <boost/container/static_vector.hpp>

#include <chrono>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include <twinrun/core/task_record.hpp>
#include <twinrun/detail/list.hpp>
#include <twinrun/detail/object.hpp>
#include <twinrun/task.hpp>
#include <twinrun/trace/event.hpp>

#include "order/shadow.hpp"
#include "order/thread_clock.hpp"
#include "platform/frames.hpp"
#include "platform/thread_slots.hpp"
#include "sites.hpp"

namespace twinrun::plain {

class ControlledRun;
struct AtomicLocation;

struct ExitHandler {
  void (*call)(void*);
  void* argument;
};

/// What tells whether a thread goes round a loop that only another thread can end. See spinning.cpp.
struct SpinState {
  struct Read {
    AtomicLocation* location;
    std::uint64_t version;
  };

  SiteId anchor = 0;  ///< The operation at which the loop is taken to begin.
  std::uint64_t progress = 0;
  boost::container::static_vector<Read, 16> reads;  ///< Since it was last at the anchor.
  std::uint32_t rounds = 0;
  std::uint32_t rounds_without_steps = 0;  ///< How many more it goes round before another thread can act.
  std::uint64_t fingerprint = 0;
  std::chrono::nanoseconds pause{};  ///< Not zero once it is known to spin.
};

/// What a thread has gone to sleep in.
struct Sleep {
  trace::Op op;
  const detail::Object* object;
  detail::sync::Instant until;  ///< On the run's clock.
};

/// One of the program's threads, or a task of twinrun's API that runs instrumented code.
struct Thread {
  Thread(ControlledRun& owner, detail::TaskRecord& record, Shadow& memory)
      : shadow(memory), clock(record.id, memory.epochs()), run(owner), task(record) {}

  /// What `gettid` gives.
  int system_id() const { return 1'000'000 + static_cast<int>(clock.thread); }

  // Every access uses these.
  Shadow& shadow;
  ThreadClock clock;
  AddressRange stack;
  std::uint64_t progress = 0;  ///< Counts what it does that outlasts a round of a loop, apart from its stack.
  std::uint32_t accesses_before_check = 1;
  CallPath calls;

  ControlledRun& run;
  detail::TaskRecord& task;
  std::uint32_t unwatched = 0;      ///< While this is not 0, its accesses are made for twinrun, which orders them.
  std::uint32_t unsteered = 0;      ///< While this is not 0, it takes a step only to wait.
  std::optional<Caller> passed_on;  ///< Whose call the next interception is. See `pass_to`.
  bool must_step = false;
  bool is_in_operation = false;  ///< Of the program's own, as opposed to twinrun's API.
  bool was_spurious = false;     ///< Its latest wait or weak compare-and-swap ended for no reason. Never two in a row.
  std::uint32_t checks_since_step = 0;
  std::uint32_t clock_reads_since_step = 0;
  std::optional<std::uint64_t> activity_at_check;
  std::uint64_t new_accesses = 0;
  std::uint32_t slow_accesses = 0;
  SpinState spin;
  std::optional<Sleep> sleep;

  // Of a thread of the program's.
  std::uint32_t number = 0;  ///< From 1, in order of starting.
  const ThreadSlot* slot = nullptr;
  std::size_t slot_number = 0;
  ThreadPointer lender = nullptr;  ///< That of the real thread on which it runs, while it uses the slot's.
  TaskHandle handle;
  void* result = nullptr;
  bool is_detached = false;
  bool has_finished = false;
  detail::WaitQueue joiners;  ///< Those that wait for its end with a timeout.
  std::vector<ExitHandler> local_destructors;
  std::vector<void*> cleanups;  ///< Where pthread_exit jumps to, for each pthread_cleanup_push in C.

  Thread* running_when_left = nullptr;
};

/// The thread whose own code is running. Null in twinrun's code, and wherever the program runs free.
[[gnu::tls_model("initial-exec")]] extern constinit thread_local Thread* running;

/// The thread on whose behalf twinrun is reading the program's memory, which may fault.
[[gnu::tls_model("initial-exec")]] extern constinit thread_local Thread* volatile faulting_for;

/// While it lives, what the calling thread does is twinrun's work, or else the program's.
class RunningAs {
 public:
  [[gnu::always_inline]] explicit RunningAs(Thread* thread) : before_(std::exchange(running, thread)) {}
  [[gnu::always_inline]] ~RunningAs() { running = before_; }
  RunningAs(const RunningAs&) = delete;
  RunningAs& operator=(const RunningAs&) = delete;

 private:
  Thread* before_;
};

}  // namespace twinrun::plain
