// With compact stacks, every wait gives what it gives without, and a use of a waiting task's locals is a report.
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <fstream>
#include <functional>
#include <memory>
#include <numeric>
#include <sstream>
#include <string>
#include <vector>

#include <twinrun/net.hpp>
#include <twinrun/platform/sanitizers.hpp>
#include <twinrun/task_dump.hpp>

#include "support/every_runtime.hpp"

namespace twinrun::test {
namespace {

std::vector<Config> compact_configs() {
  std::vector<Config> configs{{Runtime::p2, 1}, {Runtime::p2, 2}, {Runtime::p1, 1, 7}, {Runtime::p2, 1, 7}};
  for (Config& config : configs) config.compact_stacks = true;
  return configs;
}

TWINRUN_SUITE_ON(CompactStacks, compact_configs());
TWINRUN_SUITE_ON(CompactStacksDeathTest, compact_configs());

/// The kernel is asked, since it gives an error where the program would get a report.
bool is_out_of_reach(void* local) {
  char byte = 0;
  const iovec into{&byte, 1};
  const iovec from{local, 1};
  return process_vm_readv(getpid(), &into, 1, &from, 1, 0) != 1;
}

/// Starts tasks whose frames must survive their waits.
class Sleepers {
 public:
  explicit Sleepers(Scope& scope) : scope_(scope) {}

  TaskHandle add(std::function<void()> wait, const char* name = "sleeper") {
    auto& place = *places_.emplace_back(std::make_shared<std::atomic<void*>>());
    return scope_.spawn({.name = name}, [&place, wait = std::move(wait), kept = places_.back()] {
      std::array<int, 1500> frame{};
      std::iota(frame.begin(), frame.end(), -700);
      place = frame.data();
      wait();
      EXPECT_EQ(std::accumulate(frame.begin(), frame.end(), 0), 74'250);
    });
  }

  void await_all_aside() const {
    const auto is_aside = [](const auto& place) { return *place && is_out_of_reach(*place); };
    while (!std::ranges::all_of(places_, is_aside)) sleep(50ms).value();
  }

 private:
  Scope& scope_;
  std::vector<std::shared_ptr<std::atomic<void*>>> places_;
};

TEST_P(CompactStacks, EveryKindOfWaitEndsAsItShould) {
  run([] {
    // Short strings point into themselves, so they could not be moved within a copy.
    auto words = channel<std::string>(0);
    auto offers = channel<std::string>(0);
    auto choices = channel<std::string>(0);
    auto never = channel<int>(0);
    Semaphore permits(0);
    Mutex<int> mutex(0);
    RwLock<int> shared(0);
    Mutex<bool> flag(false);
    Condvar flag_is_set;
    Latch latch(1);
    const auto listener = net::TcpListener::bind("127.0.0.1", 0).value();
    scope([&](Scope& tasks) {
      Sleepers sleepers(tasks);
      auto held = std::optional(mutex.lock().value());
      auto written = std::optional(shared.lock().value());
      sleepers.add([&] { EXPECT_EQ(words.second.recv(), "hello"); });
      sleepers.add([&] { EXPECT_TRUE(offers.first.send("offered")); });
      sleepers.add([&] {
        const auto give = [](Result<std::string> word) { return word.value(); };
        const auto other = [](auto...) { return std::string(); };
        EXPECT_EQ(select(on_recv(never.second, other), on_recv(choices.second, give), after(1h, other)), "chosen");
      });
      sleepers.add([&] { EXPECT_TRUE(timeout(1h, [&] { return shield([&] { return permits.acquire(2); }); })); });
      sleepers.add([&] { EXPECT_TRUE(mutex.lock()); });
      sleepers.add([&] { EXPECT_TRUE(shared.read_lock()); });
      sleepers.add([&] {
        auto guard = flag.lock().value();
        while (!*guard) flag_is_set.wait(guard).value();
      });
      sleepers.add([&] { EXPECT_TRUE(listener.accept()); });
      for (int waiter = 0; waiter < 3; ++waiter) sleepers.add([&] { EXPECT_TRUE(latch.wait()); });
      const auto suspended = sleepers.add([] { suspend(); });
      const auto cancelled =
          sleepers.add([] { EXPECT_EQ(error_of(timeout(1h, wait_for_cancellation)), Error::cancelled); });
      const TaskHandle last = tasks.spawn([&] { latch.wait().value(); });
      sleepers.add([last] { EXPECT_FALSE(last.wait()); });
      sleepers.await_all_aside();

      words.first.send("hello").value();
      EXPECT_EQ(offers.second.recv(), "offered");
      choices.first.send("chosen").value();
      permits.release(2);
      held.reset();
      written.reset();
      *flag.lock().value() = true;
      flag_is_set.notify_one();
      EXPECT_TRUE(net::TcpStream::connect("127.0.0.1", listener.port()));
      latch.count_down();
      resume(suspended);
      cancelled.cancel();
    });
  });
}

TEST_P(CompactStacks, AnOpenScopeLendsItsOwnersLocals) {
  run_scope([](Scope& tasks) {
    Sleepers sleepers(tasks);
    auto owner = tasks.spawn([&] {
      int lent = 0;
      scope([&](Scope& inner) {
        inner.spawn([&] {
          // This one begins to wait after the owner, and so is set aside after it would be.
          sleep(10ms).value();
          const auto later = sleepers.add([] { suspend(); });
          sleepers.await_all_aside();
          lent = 7;
          resume(later);
        });
      });
      return lent;
    });
    EXPECT_EQ(owner.join(), 7);
  });
}

struct Greet {
  using Answer = std::string;
  std::string name;
};

TEST_P(CompactStacks, APerformerLendsItsEffectToTheServer) {
  run_scope([](Scope& outer) {
    Sleepers sleepers(outer);
    const auto greet_late = [&](Greet& greet) {
      sleep(10ms).value();
      const auto later = sleepers.add([] { suspend(); });
      sleepers.await_all_aside();
      resume(later);
      return "hello " + greet.name;
    };
    serve<Greet>(greet_late, [] {
      scope([](Scope& tasks) { tasks.spawn([] { EXPECT_EQ(perform(Greet{"you"}), "hello you"); }); });
    });
  });
}

TEST_P(CompactStacks, ADumpAndADeadlockSayWhatTheTaskWaitsFor) {
  const auto deadlock = [] {
    run_scope([](Scope& tasks) {
      Sleepers sleepers(tasks);
      sleepers.add([] {
        Semaphore own(0);
        own.set_name("tickets");
        std::ignore = own.acquire();
      });
      sleepers.await_all_aside();
      std::ostringstream dump;
      dump_tasks(dump);
      EXPECT_THAT(dump.str(), ::testing::HasSubstr("waits in acquire for tickets"));
      if (!GetParam().seed) sleepers.await_all_aside();
    });
  };
  EXPECT_THAT(deadlock, throws<Deadlock>("waits in acquire for tickets"));
}

TEST_P(CompactStacksDeathTest, AUseOfAWaitingTasksLocalNamesBothTasks) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto breach = [] {
    run_scope([](Scope& tasks) {
      static constinit std::atomic<volatile int*> stray = nullptr;
      Sleepers sleepers(tasks);
      // Enough to fill the slab in which the middle one lies, so that it has no page tables either.
      for (int count = 0; count < 300; ++count) {
        const auto wait = [count] {
          volatile int local = 5;
          if (count == 150) stray = &local;
          suspend();
        };
        sleepers.add(wait, count == 150 ? "lender" : "sleeper");
      }
      sleepers.await_all_aside();
      tasks.spawn({.name = "borrower"}, [] { return int{*stray}; });
    });
  };
  EXPECT_DEATH(breach(), "stack set aside\n  it belongs to task lender, .*\n  it was used by task borrower");
}

// A sanitizer's own record of the memory stays.
#if !TWINRUN_ASAN && !TWINRUN_TSAN
long bytes_with_page_tables() {
  long kibibytes = 0;
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word;) {
    if (long more = 0; (word == "VmRSS:" || word == "VmPTE:") && status >> more) kibibytes += more;
  }
  return kibibytes * 1024;
}

TEST(CompactStacksMemory, AWaitingTaskKeepsNoPage) {
  static constexpr long count = 40'000;
  twinrun::run({.runtime = Runtime::p2, .workers = 2, .compact_stacks = true}, [] {
    const long before = bytes_with_page_tables();
    Semaphore arrived(0);
    Latch gate(1);
    std::atomic<long> woken = 0;
    scope([&](Scope& tasks) {
      for (long task = 0; task < count; ++task)
        tasks.spawn([&] {
          arrived.release();
          woken += gate.wait().has_value();
          arrived.release();
          std::ignore = wait_for_cancellation();
        });
      arrived.acquire(count).value();
      // The last are set aside after all the others.
      Sleepers sleepers(tasks);
      sleepers.add([&] { gate.wait().value(); });
      sleepers.await_all_aside();
      EXPECT_LT((bytes_with_page_tables() - before) / count, getpagesize());
      // They all stay, so the process would run out of mappings if each kept one.
      gate.count_down();
      arrived.acquire(count).value();
      tasks.cancel();
    });
    EXPECT_EQ(woken, count);
  });
}
#endif

}  // namespace
}  // namespace twinrun::test
