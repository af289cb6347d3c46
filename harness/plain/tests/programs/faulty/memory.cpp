// Data races, their consequences, and faults that only weak memory shows.
#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "programs.h"
#include "together.hpp"

namespace {

constexpr auto relaxed = std::memory_order_relaxed;
constexpr auto acquire = std::memory_order_acquire;
constexpr auto release = std::memory_order_release;

std::mutex mutex;

std::unique_lock<std::mutex> lock_if_mended() {
  return mended ? std::unique_lock(mutex) : std::unique_lock<std::mutex>();
}
std::memory_order if_mended(std::memory_order order) { return mended ? order : relaxed; }

int payload;
void flag_before_data() {
  std::atomic<bool> ready;
  together(
      [&] {
        if (!mended) ready = true;
        payload = 42;  // writes the payload
        ready = true;
      },
      [&] {
        if (ready) assert(payload == 42);  // reads the payload
      });
}

void shared_vector() {
  auto results = std::make_unique<std::vector<int>>();  // allocates the vector
  auto add = [&] {
    auto lock = lock_if_mended();
    results->push_back(1);  // grows the vector
  };
  together(add, add);
}

void counter_on_the_stack() {
  int finished = 0;
  auto finish = [&] {
    auto lock = lock_if_mended();
    ++finished;
  };
  together(finish, finish);
  assert(finished == 2);
}

// The last owner frees the block, but a relaxed count does not order that after the other's read.
void relaxed_reference_count() {
  struct Block {
    std::atomic<int> owners = 2;
    int value = 1;
  };
  auto* block = new Block;
  auto use_and_drop = [&] {
    assert(block->value == 1);
    if (block->owners.fetch_sub(1, if_mended(std::memory_order_acq_rel)) == 1) delete block;
  };
  together(use_and_drop, use_and_drop);
}

// The pointer is read under the lock, and followed after it.
void use_after_free() {
  int* session = new int(1);
  together(
      [&] {
        std::unique_lock lock(mutex);
        const int* seen = session;
        if (!mended) lock.unlock();
        if (seen) assert(*seen == 1);
      },
      [&] {
        std::lock_guard lock(mutex);
        delete session;
        session = nullptr;
      });
}

char status_line[64];
void copy_while_written() {
  together(
      [] {
        std::lock_guard lock(mutex);
        status_line[40] = '!';
      },
      [] {
        char copy[sizeof status_line];
        auto lock = lock_if_mended();
        memcpy(copy, status_line, sizeof copy);
        assert(copy[0] == 0);
      });
}

void double_checked_lock() {
  std::atomic<int*> instance;
  auto get = [&] {
    int* seen = instance.load(if_mended(acquire));
    if (!seen) {
      std::lock_guard lock(mutex);
      seen = instance.load(relaxed);
      if (!seen) instance.store(seen = new int(9), release);
    }
    assert(*seen == 9);
  };
  together(get, get);
  delete instance.load();
}

// Two threads take the same slot, which shows only if they switch between plain accesses.
int slots[2];
int used;
void same_slot_twice() {
  auto append = [] {
    auto lock = lock_if_mended();
    slots[used++] = 1;
  };
  together(append, append);
  assert(slots[0] + slots[1] == 2);
}

int* current_log;
void cleared_after_check() {
  int lines = 0;
  current_log = &lines;
  together(
      [] {
        auto lock = lock_if_mended();
        current_log = nullptr;
      },
      [] {
        auto lock = lock_if_mended();
        if (!current_log) return;
        std::atomic_signal_fence(
            std::memory_order_seq_cst);  // stands for a call, after which the pointer is read again
        ++*current_log;
      });
}

void relaxed_message() {
  std::atomic<int> data;
  std::atomic<bool> ready;
  together(
      [&] {
        data.store(1, relaxed);
        ready.store(true, if_mended(release));
      },
      [&] {
        if (ready.load(acquire)) assert(data.load(relaxed) == 1);
      });
}

// Release and acquire fences do not order a store before a later load.
void weak_fence_before_sleep() {
  std::atomic<bool> flags[2];
  bool saw_other[2] = {};
  auto announce = [&](int own) {
    flags[own].store(true, relaxed);
    std::atomic_thread_fence(mended ? std::memory_order_seq_cst : std::memory_order_acq_rel);
    saw_other[own] = flags[1 - own].load(relaxed);
  };
  together([&] { announce(0); }, [&] { announce(1); });
  assert(saw_other[0] || saw_other[1]);
}

void sequence_lock_without_fence() {
  std::atomic<int> version, low, high;
  together(
      [&] {
        version.store(1, relaxed);
        std::atomic_thread_fence(release);
        low.store(1, relaxed);
        high.store(1, relaxed);
        version.store(2, release);
      },
      [&] {
        int before = version.load(acquire);
        int seen_low = low.load(relaxed);
        int seen_high = high.load(relaxed);
        if (mended) std::atomic_thread_fence(acquire);
        if (before % 2 == 0 && version.load(relaxed) == before) assert(seen_low == seen_high);
      });
}

// A read-modify-write continues a release sequence, and a store ends it.
void broken_release_sequence() {
  std::atomic<int> stage;
  together(
      [&] {
        payload = 1;
        stage.store(1, release);
      },
      [&] {
        while (stage.load(relaxed) != 1) {
        }
        if (mended)
          stage.fetch_add(1, relaxed);
        else
          stage.store(2, relaxed);
      },
      [&] {
        while (stage.load(relaxed) != 2) {
        }
        if (stage.load(acquire) == 2) assert(payload == 1);
      });
}

void readers_disagree() {
  std::atomic<bool> flags[2];
  bool came_first[2] = {};
  auto order = mended ? std::memory_order_seq_cst : acquire;
  auto watch = [&](int own) { came_first[own] = flags[own].load(order) && !flags[1 - own].load(order); };
  together([&] { flags[0] = true; }, [&] { flags[1] = true; }, [&] { watch(0); }, [&] { watch(1); });
  assert(!(came_first[0] && came_first[1]));
}

// The consumer gives a slot back without releasing its read of it.
void ring_slot_reused() {
  int ring[2];
  std::atomic<int> head, tail;
  together(
      [&] {
        for (int item = 0; item < 4; ++item) {
          while (item - head.load(acquire) == 2) {
          }
          ring[item % 2] = item;
          tail.store(item + 1, release);
        }
      },
      [&] {
        for (int item = 0; item < 4; ++item) {
          while (tail.load(acquire) == item) {
          }
          assert(ring[item % 2] == item);
          head.store(item + 1, if_mended(release));
        }
      });
}

// Without the fence, the owner of a deque and a thief both take the second of its two items.
void item_stolen_and_taken() {
  std::atomic<int> top, bottom = 2;
  std::atomic<int> takers[2];
  together(
      [&] {
        bottom.store(1, relaxed);
        if (mended) std::atomic_thread_fence(std::memory_order_seq_cst);
        int first = top.load(relaxed);
        if (first < 1 || (first == 1 && top.compare_exchange_strong(first, 2))) ++takers[1];
      },
      [&] {
        for (int attempt = 0; attempt < 2; ++attempt) {
          int first = top.load(acquire);
          std::atomic_thread_fence(std::memory_order_seq_cst);
          if (first < bottom.load(acquire) && top.compare_exchange_strong(first, first + 1)) ++takers[first];
        }
      });
  assert(takers[1] <= 1);
}

// The head of a free list leaves and returns between a thread's read of its successor and the exchange.
void head_returns() {
  constexpr int nodes = 4;
  std::atomic<int> next[nodes] = {1, 2, 3, 3};
  std::atomic<bool> in_use[nodes];
  std::atomic<int> head;
  auto replace = [&](int& seen, int node) {
    return head.compare_exchange_strong(seen, node + (mended ? (seen / nodes + 1) * nodes : 0));
  };
  auto take = [&] {
    int seen = head;
    while (!replace(seen, next[seen % nodes])) {
    }
    assert(!in_use[seen % nodes].exchange(true));
    return seen % nodes;
  };
  auto give_back = [&](int node) {
    in_use[node] = false;
    int seen = head;
    do next[node] = seen % nodes;
    while (!replace(seen, node));
  };
  together(take, [&] {
    int first = take();
    take();
    give_back(first);
  });
  take();
}

}  // namespace

MAIN(PROGRAM(flag_before_data), PROGRAM(shared_vector), PROGRAM(counter_on_the_stack), PROGRAM(relaxed_reference_count),
     PROGRAM(use_after_free), PROGRAM(copy_while_written), PROGRAM(double_checked_lock), PROGRAM(same_slot_twice),
     PROGRAM(cleared_after_check), PROGRAM(relaxed_message), PROGRAM(weak_fence_before_sleep),
     PROGRAM(sequence_lock_without_fence), PROGRAM(broken_release_sequence), PROGRAM(readers_disagree),
     PROGRAM(ring_slot_reused), PROGRAM(item_stolen_and_taken), PROGRAM(head_returns))
