// Faults that other runtimes have shipped. Each shows as a hang, a crash or a wrong value, some only in optimised code.
#include <array>
#include <atomic>
#include <cfenv>
#include <stdexcept>
#include <string>
#include <thread>

#include <twinrun/net.hpp>

#include "support/every_runtime.hpp"

namespace twinrun::test {
namespace {

SUITE_ON_FREE_RUNTIMES(ShippedFaults);

template <class F>
void in_numbered_tasks(int count, F body) {
  scope([&](Scope& tasks) {
    for (int number = 0; number < count; ++number) tasks.spawn(body, number);
  });
}

/// On P2 the task comes back on another thread.
void hop() { roam(1 - current_domain()); }

// apache/brpc#617
TEST_P(ShippedFaults, ATimerThatIsDueAtOnceStillEndsItsWait) {
  run([] {
    auto [sender, receiver] = channel<int>(0);
    in_numbered_tasks(4, [&](int) {
      for (int round = 0; round < 300; ++round) {
        const std::chrono::nanoseconds delay(round);
        EXPECT_TRUE(sleep(delay));
        EXPECT_EQ(error_of(timeout(delay, [&] { return receiver.recv(); })), Error::timed_out);
        EXPECT_EQ(select(on_recv(receiver, [](auto) { return 0; }), after(delay, [] { return 1; })), 1);
      }
    });
  });
}

// apache/brpc#3539. No sequentially consistent search can see this, so it takes real threads, and wake-ups that fall at
// every point of a worker's way to sleep.
TEST_P(ShippedFaults, AWorkerThatIsGoingToSleepIsStillWoken) {
  constexpr int rounds = 3000;
  std::atomic<int> asked = 0;
  int answered = 0;
  std::jthread outsider;
  twinrun::run(with_domains(2), [&] {
    outsider = std::jthread([&asked, waker = Waker()] {
      for (int round = 1; round <= rounds; ++round) {
        for (int seen = 0; (seen = asked) != round;) asked.wait(seen);
        for (int spin = 0; spin < round; ++spin) std::ignore = asked.load();
        waker.wake();
      }
    });
    for (; answered < rounds; ++answered) {
      if (++asked % 8 == 0) hop();
      asked.notify_one();
      suspend();
    }
  });
  EXPECT_EQ(answered, rounds);
}

// tokio-rs/tokio#4941
TEST(ShippedFaultsOnP2, AWokenTaskIsStolenFromAWorkerThatStaysBusy) {
  std::atomic<int> received = 0;
  run({.runtime = Runtime::p2, .workers = 2}, [&] {
    auto [sender, receiver] = channel<int>(0);
    scope([&](Scope& tasks) {
      tasks.spawn([&] {
        while (receiver.recv()) ++received;
      });
      for (int sent = 1; sent <= 50; ++sent) {
        while (!sender.try_send(sent)) yield();
        while (received < sent) std::this_thread::yield();
      }
      sender.close();
    });
  });
  EXPECT_EQ(received, 50);
}

// tokio-rs/tokio#5209
TEST_P(ShippedFaults, LoopsThatNeverBlockDoNotHoldTimersOrSocketsBack) {
  const auto ends = run([] { return net::UnixStream::pair().value(); });
  run_scope([&](Scope& tasks) {
    for (int i = 0; i < 8; ++i) {
      tasks.spawn([i] {
        while (!cancelled()) {
          if (i % 2 == 0) yield();
        }
      });
    }
    tasks.spawn([&] { EXPECT_TRUE(sleep(5ms) && ends.first.write_all("x")); });
    std::array<char, 1> byte{};
    EXPECT_TRUE(ends.second.read_exact(byte));
    tasks.cancel();
  });
}

// boostorg/context#302
TEST_P(ShippedFaults, AnExceptionBeingHandledFollowsItsTask) {
  twinrun::run(with_domains(2), [] {
    in_numbered_tasks(16, [](int number) {
      const auto rethrow_after_moving = [&] {
        try {
          throw std::runtime_error("<" + std::to_string(number) + ">");
        } catch (...) {
          const std::exception_ptr before = std::current_exception();
          yield();
          hop();
          EXPECT_EQ(std::current_exception(), before);
          throw;
        }
      };
      EXPECT_THAT(rethrow_after_moving, throws<std::runtime_error>("<" + std::to_string(number) + ">"));
      EXPECT_EQ(std::current_exception(), nullptr);
    });
  });
}

TEST_P(ShippedFaults, AnExceptionInFlightFollowsItsTask) {
  struct MovesWhenDestroyed {
    ~MovesWhenDestroyed() {
      yield();
      hop();
      EXPECT_EQ(std::uncaught_exceptions(), expected);
    }
    int expected;
  };
  twinrun::run(with_domains(2), [] {
    in_numbered_tasks(16, [](int number) {
      try {
        const MovesWhenDestroyed local{number % 2};
        if (number % 2 == 1) throw std::runtime_error("");
      } catch (const std::runtime_error&) {
        EXPECT_EQ(std::uncaught_exceptions(), 0);
      }
    });
  });
}

// tarantool/tarantool#8977
TEST_P(ShippedFaults, AStackIsCleanForItsNextTask) {
  run([] {
    for (int round = 0; round < 100; ++round) {
      const auto fill_and_fail = [round] {
        std::array<volatile int, 2000> frame{};
        frame[round] = round;
        yield();
        throw std::runtime_error(std::to_string(frame[round]));
      };
      scope([&](Scope& tasks) {
        EXPECT_EQ(tasks.spawn(fill_and_fail).join_or().error().message, std::to_string(round));
      });
    }
  });
}

// The compiler may keep the address of a thread-local variable across a switch.
TEST_P(ShippedFaults, TheCurrentTaskAndWhatBelongsToItSurviveAMove) {
  static const TaskLocal<int> own;
  twinrun::run(with_domains(2), [] {
    in_numbered_tasks(16, [](int number) {
      const int mode = number % 2 == 0 ? FE_UPWARD : FE_DOWNWARD;
      EXPECT_EQ(std::fegetround(), FE_TONEAREST);
      std::fesetround(mode);
      *own = number;
      const TaskHandle self = this_task();
      for (int round = 0; round < 20; ++round) {
        hop();
        EXPECT_EQ(this_task(), self);
        EXPECT_EQ(*own, number);
        EXPECT_EQ(std::fegetround(), mode);
      }
    });
  });
  EXPECT_EQ(std::fegetround(), FE_TONEAREST);
}

}  // namespace
}  // namespace twinrun::test
