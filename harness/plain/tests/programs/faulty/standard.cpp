// Faults in the use of the standard library's threads, locks and waits.
#include <atomic>
#include <barrier>
#include <chrono>
#include <condition_variable>
#include <future>
#include <latch>
#include <mutex>
#include <semaphore>
#include <shared_mutex>
#include <thread>

#include "programs.h"
#include "together.hpp"

using namespace std::chrono_literals;

namespace {

std::mutex mutex;
std::condition_variable changed;

// A stop request wakes nobody, unless the wait was given the token.
void stop_wakes_nobody() {
  std::condition_variable_any work;
  std::jthread worker([&](const std::stop_token& stop) {
    std::unique_lock lock(mutex);
    if (mended)
      work.wait(lock, stop, [] { return false; });
    else
      work.wait(lock, [&] { return stop.stop_requested(); });
  });
}

void promise_set_twice() {
  std::promise<int> first_reply;
  std::atomic<bool> replied;
  auto reply = [&] {
    if (mended ? replied.exchange(true) : replied.load()) return;
    replied = true;
    first_reply.set_value(1);
  };
  together(reply, reply);
  assert(first_reply.get_future().get() == 1);
}

// A worker that is told to stop drops the task that it was given.
void broken_promise() {
  std::packaged_task<int()> task([] { return 7; });
  auto result = task.get_future();
  std::jthread worker([task = std::move(task)](const std::stop_token& stop) mutable {
    if (mended || !stop.stop_requested()) task();
  });
  worker.request_stop();
  assert(result.get() == 7);
}

void result_read_before_get() {
  int rows = 0;
  auto loading = std::async(std::launch::async, [&] { rows = 10; });
  if (mended)
    loading.get();
  else
    loading.wait_for(0s);
  assert(rows <= 10);
}

// A permit is given back although it was never taken.
void permit_not_taken() {
  std::counting_semaphore<4> permits(1);
  std::atomic<int> inside;
  auto connect = [&] {
    if (!permits.try_acquire()) {
      if (!mended) permits.release();
      return;
    }
    assert(++inside == 1);
    --inside;
    permits.release();
  };
  together(connect, connect, connect);
}

void release_before_write() {
  std::binary_semaphore ready(0);
  int message = 0;
  together(
      [&] {
        if (!mended) ready.release();
        message = 1;
        if (mended) ready.release();
      },
      [&] {
        ready.acquire();
        assert(message <= 1);
      });
}

void latch_counts_too_few() {
  std::latch loaded(mended ? 3 : 2);
  std::atomic<int> parts;
  auto load = [&] {
    if (++parts <= 2 || mended) loaded.count_down();
  };
  together(load, load, load, [&] {
    loaded.wait();
    assert(parts == 3);
  });
}

// A thread that sees the search end leaves without telling the barrier.
void barrier_left_early() {
  std::barrier<> round(2);
  std::atomic<bool> found;
  together(
      [&] {
        round.arrive_and_wait();
        found = true;
        round.arrive_and_wait();
      },
      [&] {
        round.arrive_and_wait();
        if (!found)
          round.arrive_and_wait();
        else if (mended)
          round.arrive_and_drop();
      });
}

void notify_before_store() {
  std::atomic<int> state;
  together([&] { state.wait(0); },
           [&] {
             if (!mended) state.notify_one();
             state = 1;
             if (mended) state.notify_one();
           });
}

// The initialiser takes a lock that another caller holds while it waits for the initialiser.
void once_under_lock() {
  std::once_flag once;
  auto initialise = [&] { std::call_once(once, [] { std::lock_guard lock(mutex); }); };
  std::atomic<bool> begun;
  together(
      [&] {
        std::call_once(once, [&] {
          begun = true;
          std::lock_guard lock(mutex);
        });
      },
      [&] {
        if (!begun) return;
        std::unique_lock lock(mutex);
        if (mended) lock.unlock();
        initialise();
      });
}

std::recursive_mutex registry_mutex;
int registered_id() {
  static const int id = [] {
    std::lock_guard lock(registry_mutex);
    return 5;
  }();
  return id;
}
void static_under_lock() {
  together([] { assert(registered_id() == 5); },
           [] {
             if (mended) registered_id();
             std::lock_guard lock(registry_mutex);
             assert(registered_id() == 5);
           });
}

// A thread's count reaches the total only as the thread ends, which is after it says that it is done.
std::atomic<int> flushed;
struct LocalCount {
  int count = 0;
  ~LocalCount() { flushed += count; }
};
thread_local LocalCount local;
void flushed_at_thread_exit() {
  std::promise<void> done;
  std::jthread worker([&] {
    local.count = 3;
    done.set_value();
  });
  done.get_future().wait();
  if (mended) worker.join();
  assert(flushed == 3);
}

void no_check_after_upgrade() {
  std::shared_mutex cache;
  int entries = 0;
  auto insert_once = [&] {
    if (std::shared_lock reading(cache); entries > 0) return;
    std::lock_guard writing(cache);
    if (!mended || entries == 0) ++entries;
  };
  together(insert_once, insert_once);
  assert(entries == 1);
}

// The lease is checked before a wait for a lock that can outlast it.
void expired_lease() {
  std::timed_mutex disk;
  auto expiry = std::chrono::steady_clock::now() + 10s;
  auto leased = [&] { return std::chrono::steady_clock::now() < expiry; };
  together(
      [&] {
        std::lock_guard lock(disk);
        std::this_thread::sleep_for(15s);
      },
      [&] {
        if (!leased()) return;
        std::unique_lock lock(disk, mended ? 5s : 20s);
        if (lock) assert(leased());
      });
}

// The notification cannot come early or go astray, so only a spurious wake-up breaks this.
void spurious_wake_up() {
  bool ready = false;
  std::unique_lock lock(mutex);
  std::jthread worker([&] {
    std::lock_guard held(mutex);
    ready = true;
    changed.notify_one();
  });
  do changed.wait(lock);
  while (mended && !ready);
  assert(ready);
}

// The waiters arrive in the order of their turns, so only a notify that passes over the first breaks this.
void notify_picks_another() {
  int turn = -1;
  int waiting = 0;
  std::condition_variable arrived;
  auto take_turn = [&](int own) {
    std::unique_lock lock(mutex);
    arrived.wait(lock, [&] { return waiting == own; });
    ++waiting;
    arrived.notify_all();
    changed.wait(lock, [&] { return turn == own; });
    ++turn;
    changed.notify_all();
  };
  together([&] { take_turn(0); }, [&] { take_turn(1); },
           [&] {
             std::unique_lock lock(mutex);
             arrived.wait(lock, [&] { return waiting == 2; });
             turn = 0;
             if (mended)
               changed.notify_all();
             else
               changed.notify_one();
           });
}

void spin_misses_a_value() {
  std::atomic<int> progress;
  together(
      [&] {
        while (mended ? progress < 1 : progress != 1) std::this_thread::yield();
      },
      [&] {
        ++progress;
        ++progress;
      });
}

// Each raises its flag and waits for the other's to fall.
void both_flags_raised() {
  std::atomic<bool> wants[2];
  std::atomic<int> yields;
  auto enter = [&](int own) {
    wants[own] = true;
    yields = own;
    while (wants[1 - own] && (!mended || yields == own)) {
    }
    wants[own] = false;
  };
  together([&] { enter(0); }, [&] { enter(1); });
}

void pointer_loaded_twice() {
  int level = 2;
  std::atomic<int*> setting = &level;
  together([&] { setting = nullptr; },
           [&] {
             if (int* seen = setting) assert(*(mended ? seen : setting.load()) == 2);
           });
}

}  // namespace

MAIN(PROGRAM(stop_wakes_nobody), PROGRAM(promise_set_twice), PROGRAM(broken_promise), PROGRAM(result_read_before_get),
     PROGRAM(permit_not_taken), PROGRAM(release_before_write), PROGRAM(latch_counts_too_few),
     PROGRAM(barrier_left_early), PROGRAM(notify_before_store), PROGRAM(once_under_lock), PROGRAM(static_under_lock),
     PROGRAM(flushed_at_thread_exit), PROGRAM(no_check_after_upgrade), PROGRAM(expired_lease),
     PROGRAM(spurious_wake_up), PROGRAM(notify_picks_another), PROGRAM(spin_misses_a_value), PROGRAM(both_flags_raised),
     PROGRAM(pointer_loaded_twice))
