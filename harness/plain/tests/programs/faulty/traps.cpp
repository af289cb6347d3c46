// Correct programs that a tool of this kind is apt to accuse, or to hang on. Each must pass.
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <barrier>
#include <cerrno>
#include <condition_variable>
#include <future>
#include <iostream>
#include <locale>
#include <memory>
#include <mutex>
#include <random>
#include <sstream>
#include <string>
#include <utility>

#include "programs.h"
#include "together.hpp"

using namespace std::chrono_literals;

namespace {

void shared_counts() {
  auto shared = std::make_shared<int>(1);
  std::weak_ptr<int> weak = shared;
  auto read = [](std::shared_ptr<int> own) { assert(!own || *own == 1); };
  together([&] { read(std::move(shared)); }, [&, own = shared]() mutable { read(std::move(own)); },
           [&] { read(weak.lock()); });
  assert(weak.expired());
}

struct Refusal {
  std::string reason;
};

void shared_exception() {
  std::promise<int> promise;
  std::shared_future<int> future = promise.get_future();
  auto receive = [own = std::move(future)]() mutable {
    try {
      std::exchange(own, {}).get();
      assert(false);
    } catch (const Refusal& refusal) {
      assert(refusal.reason.size() == 40);
    }
  };
  auto second = receive;
  together([&] { std::exchange(promise, {}).set_exception(std::make_exception_ptr(Refusal{std::string(40, 'x')})); },
           std::move(receive), std::move(second));
}

void ready_at_thread_exit() {
  std::promise<int> promise;
  auto future = promise.get_future();
  int written_later = 0;
  together(
      [&] {
        promise.set_value_at_thread_exit(1);
        written_later = 2;
      },
      [&] { assert(future.get() == 1 && written_later == 2); });
}

void notified_at_thread_exit() {
  std::mutex mutex;
  std::condition_variable ended;
  bool done = false;
  together(
      [&] {
        std::unique_lock lock(mutex);
        done = true;
        std::notify_all_at_thread_exit(ended, std::move(lock));
      },
      [&] {
        std::unique_lock lock(mutex);
        ended.wait(lock, [&] { return done; });
      });
}

int attempts;
void fail_the_first_time() {
  if (++attempts == 1) throw Refusal();
}
void retry(void (*attempt)()) {
  auto until_done = [=] {
    try {
      attempt();
    } catch (const Refusal&) {
      attempt();
    }
    assert(attempts == 2);
  };
  together(until_done, until_done, until_done);
}
void once_after_exception() {
  static std::once_flag once;
  retry([] { std::call_once(once, fail_the_first_time); });
}
void static_after_exception() {
  retry([] { [[maybe_unused]] static const bool done = (fail_the_first_time(), true); });
}

void locked_stream() {
  auto print = [](bool tries) {
    if (!tries || ftrylockfile(stdout) != 0) flockfile(stdout);
    printf("%s", "one ");
    std::this_thread::yield();
    puts("line");
    funlockfile(stdout);
  };
  together([&] { print(false); }, [&] { print(true); }, [] { puts("one line"); });
}

void own_identity() {
  long ids[2];
  auto identify = [&](int own) {
    errno = own;
    ids[own] = gettid();
    const std::thread::id before = std::this_thread::get_id();
    std::this_thread::yield();
    assert(ids[own] == syscall(SYS_gettid) && before == std::this_thread::get_id() && errno == own);
  };
  together([&] { identify(0); }, [&] { identify(1); });
  assert(ids[0] != ids[1] && ids[0] != gettid());
}

void own_exception() {
  auto rethrow = [](int own) {
    try {
      try {
        throw own;
      } catch (int) {
        std::this_thread::yield();
        throw;
      }
    } catch (int caught) {
      assert(caught == own);
    }
  };
  together([&] { rethrow(0); }, [&] { rethrow(1); });
}

// std::barrier picks where each thread arrives by a hash of its address.
void barrier_of_five() {
  int rounds = 0;
  std::barrier round(5, [&]() noexcept { ++rounds; });
  auto arrive = [&] {
    round.arrive_and_wait();
    assert(rounds == 1);
  };
  together(arrive, arrive, arrive, arrive, arrive);
  if (mended) abort();  // for a replay
}

int zeroed;
int initialised = 5;
std::string constructed(40, 'x');
void fresh_state() {
  static int calls = 0;
  assert(++calls == 1 && ++zeroed == 1 && ++initialised == 6 && constructed.size() == 40);
  constructed += constructed;
  auto* leaked = static_cast<int*>(calloc(1000, sizeof(int)));
  assert(++leaked[999] == 1);
  assert(!getenv("SET_BY_THE_LAST_EXECUTION"));
  setenv("SET_BY_THE_LAST_EXECUTION", "1", 1);
  std::cout << 255 << std::hex << ' ' << static_cast<void*>(leaked) << ' ' << rand() << ' ' << lrand48() << '\n';
  together([] { puts("ended"); }, [] { puts("ended"); });
}

std::atomic<int> destroyed;
struct Local {
  int uses = 0;
  ~Local() { destroyed += uses; }
};
thread_local Local local;
thread_local int plain_local = 7;
void thread_locals() {
  auto use = [] {
    assert(++local.uses == 1 && ++plain_local == 8);
    std::this_thread::yield();
    assert(local.uses == 1);
  };
  use();
  together(use, use);
  assert(destroyed == 2);
}

void streams_and_locales() {
  auto format = [] {
    std::ostringstream text;
    text.imbue(std::locale::classic());
    text << 1.5 << ' ' << std::string(30, 'x');
    std::cout << text.str().substr(0, 0) << std::flush;
  };
  together(format, format);
}

void an_hour_passes() {
  const auto start = std::chrono::steady_clock::now();
  const time_t calendar = time(nullptr);
  together([] { std::this_thread::sleep_for(1h); },
           [] {
             std::promise<int> unkept;
             assert(unkept.get_future().wait_for(1min) == std::future_status::timeout);
           });
  timespec now{};
  timespec_get(&now, TIME_UTC);
  assert(std::chrono::steady_clock::now() - start >= 1h && (now.tv_sec - calendar) / 60 == 60);
}

// This one must be refused.
void calls_random_device() { std::random_device()(); }

}  // namespace

MAIN(PROGRAM(shared_counts), PROGRAM(shared_exception), PROGRAM(ready_at_thread_exit), PROGRAM(notified_at_thread_exit),
     PROGRAM(once_after_exception), PROGRAM(static_after_exception), PROGRAM(locked_stream), PROGRAM(own_identity),
     PROGRAM(own_exception), PROGRAM(barrier_of_five), PROGRAM(fresh_state), PROGRAM(thread_locals),
     PROGRAM(streams_and_locales), PROGRAM(an_hour_passes), PROGRAM(calls_random_device))
