// The pauser names a thread in the request and sends it a signal. Whoever takes that name out again decides:
//
//   the thread's handler:  it captures its stack, answers, and sleeps until `pauses_ended` changes
//   the pauser:            it has waited long enough, and a late handler finds nothing to do
#include "thread_pause.hpp"

#include <pthread.h>
#include <ucontext.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdint>
#include <mutex>

#include <twinrun/detail/list.hpp>

#include "signal_masks.hpp"

namespace twinrun::detail {
namespace {

/// Few programs use it, and one that comes after its handler has gone is ignored.
constexpr int pause_signal = SIGURG;

struct PausableThread : Link<PausableThread> {
  PausableThread();
  ~PausableThread();
  bool runs(const Schedulable& task) const { return __atomic_load_n(task_slot, __ATOMIC_ACQUIRE) == &task; }

  pthread_t handle = pthread_self();
  void* const* task_slot = sync::slot_address(sync::Slot::task);
};

struct PausableThreads {
  /// Tasks are looked for in about the order in which their threads began, so a search starts where the last one ended.
  const PausableThread* find(const Schedulable& task) {
    for (PausableThread* start : {latest_found, all.front()}) {
      for (latest_found = start; latest_found; latest_found = latest_found->next) {
        if (latest_found->runs(task)) return latest_found;
      }
    }
    return nullptr;
  }

  std::mutex mutex;
  List<PausableThread> all;
  PausableThread* latest_found = nullptr;
};

constinit PausableThreads pausable_threads;
constinit thread_local PausableThread* own_pausable_thread = nullptr;

/// The child of a fork has only the thread that forked.
void keep_only_own_thread() {
  pausable_threads.all = {};
  pausable_threads.latest_found = nullptr;
  if (own_pausable_thread) pausable_threads.all.push_back(*own_pausable_thread);
  pausable_threads.mutex.unlock();
}

PausableThread::PausableThread() {
  [[maybe_unused]] static const int registered = pthread_atfork(
      [] { pausable_threads.mutex.lock(); }, [] { pausable_threads.mutex.unlock(); }, keep_only_own_thread);
  // Many servers block every signal before they start their threads.
  unblock_signals({pause_signal});
  own_pausable_thread = this;
  const std::lock_guard held(pausable_threads.mutex);
  pausable_threads.all.push_back(*this);
}

PausableThread::~PausableThread() {
  own_pausable_thread = nullptr;
  const std::lock_guard held(pausable_threads.mutex);
  if (pausable_threads.latest_found == this) pausable_threads.latest_found = nullptr;
  pausable_threads.all.remove(*this);
}

struct PauseRequest {
  enum : std::uint32_t { unanswered, stopped, declined };

  std::atomic<pthread_t> thread{};
  const TaskRecord* task = nullptr;
  std::span<CodeAddress> stack;
  sync::Atomic<std::uint32_t> answer = unanswered;
  sync::Atomic<std::uint32_t> pauses_ended = 0;

  bool take_from(pthread_t named) { return thread.compare_exchange_strong(named, pthread_t()); }
};

PauseRequest& pause_request() {
  static PauseRequest& request = *new PauseRequest;
  return request;
}

struct sigaction action_before_pauses;

/// A coroutine is current for a moment before its thread switches to it, and after it has switched back.
bool is_on_stack_of(const TaskRecord& task, const ucontext_t& interrupted) {
  if (!task.saved_context || (interrupted.uc_stack.ss_flags & SS_ONSTACK) != 0) return true;
#if defined(__x86_64__)
  const std::uintptr_t pointer = interrupted.uc_mcontext.gregs[REG_RSP];
#elif defined(__aarch64__)
  const std::uintptr_t pointer = interrupted.uc_mcontext.sp;
#else
  const std::uintptr_t pointer = task.own.stack_limit;
#endif
  constexpr std::size_t runtimes_frames = 4096;
  return pointer >= reinterpret_cast<std::uintptr_t>(task.own.stack_guard) &&
         pointer < task.own.stack_limit + task.stack_size + runtimes_frames;
}

void answer_request(PauseRequest& request, const ucontext_t& interrupted, CodeAddress after_handler) {
  const auto capture = [&] {
    const std::span<CodeAddress> stack = capture_stack(request.stack);
    const auto last_own = std::ranges::find(stack, after_handler - 1);
    request.stack = {last_own == stack.end() ? stack.begin() : last_own + 1, stack.end()};
  };
  const bool stops =
      current_task() == request.task && is_on_stack_of(*request.task, interrupted) && UnsafeReads::attempt(capture);
  const std::uint32_t ended_before = request.pauses_ended.load();
  request.answer.store(stops ? PauseRequest::stopped : PauseRequest::declined);
  sync::futex_wake(request.answer);
  while (stops && request.pauses_ended.load() == ended_before) sync::futex_wait(request.pauses_ended, ended_before);
}

void on_pause_signal(int signal, siginfo_t* info, void* context) {
  const int saved = errno;
  if (pause_request().take_from(pthread_self())) {
    answer_request(pause_request(), *static_cast<ucontext_t*>(context),
                   reinterpret_cast<CodeAddress>(__builtin_return_address(0)));
  } else if (const auto& before = action_before_pauses; before.sa_handler != SIG_DFL && before.sa_handler != SIG_IGN) {
    (before.sa_flags & SA_SIGINFO) != 0 ? before.sa_sigaction(signal, info, context) : before.sa_handler(signal);
  }
  errno = saved;
}

}  // namespace

void allow_pauses() { thread_local PausableThread listed; }

ThreadPauser::ThreadPauser(const UnsafeReads&) {
  pause_request();
  struct sigaction action{};
  action.sa_sigaction = on_pause_signal;
  action.sa_flags = handler_flags | SA_SIGINFO;
  sigaction(pause_signal, &action, &action_before_pauses);
}

ThreadPauser::~ThreadPauser() { sigaction(pause_signal, &action_before_pauses, nullptr); }

ThreadPauser::Answer ThreadPauser::pause(const TaskRecord& task, std::span<CodeAddress> room,
                                         std::chrono::nanoseconds patience, Look look) {
  PauseRequest& request = pause_request();
  std::unique_lock held(pausable_threads.mutex);
  const PausableThread* found = pausable_threads.find(task);
  if (!found) return Answer::no_thread;
  const pthread_t thread = found->handle;
  request.task = &task;
  request.stack = room;
  request.answer.store(PauseRequest::unanswered);
  request.thread.store(thread);
  pthread_kill(thread, pause_signal);
  held.unlock();

  for (sync::Instant deadline = sync::now() + patience; request.answer.load() == PauseRequest::unanswered;) {
    if (sync::now() >= deadline) {
      if (request.take_from(thread)) return Answer::missed;
      deadline = sync::Instant::max();
    }
    sync::futex_wait(request.answer, PauseRequest::unanswered, deadline);
  }
  if (request.answer.load() == PauseRequest::declined) return Answer::missed;

  struct Resume {
    sync::Atomic<std::uint32_t>& pauses_ended;
    ~Resume() {
      pauses_ended.fetch_add(1);
      sync::futex_wake(pauses_ended);
    }
  } const resume{request.pauses_ended};
  look(request.stack);
  return Answer::looked;
}

}  // namespace twinrun::detail
