// Roaming, outside wake-ups, cancellation, timers and strand reuse, all at once and on real threads. It is most useful
// under TSan. For a soak, repeat it with --gtest_repeat: each repetition draws another mix.
#include <atomic>
#include <mutex>
#include <stdexcept>
#include <thread>

#include "support/every_runtime.hpp"

namespace twinrun::test {
namespace {

SUITE_ON_FREE_RUNTIMES(Stress);

/// A foreign thread that wakes whoever asks.
class Outsider {
 public:
  void wake_me_soon() {
    Waker waker;
    const std::lock_guard held(mutex_);
    wakers_.push_back(std::move(waker));
  }

 private:
  void wake_all_until(const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      std::this_thread::sleep_for(20us);
      const std::lock_guard held(mutex_);
      for (const Waker& waker : std::exchange(wakers_, {})) waker.wake();
    }
  }

  std::mutex mutex_;
  std::vector<Waker> wakers_;
  std::jthread thread_{[this](const std::stop_token& stop) { wake_all_until(stop); }};
};

/// What the tasks do, and the totals that must agree afterwards.
struct Mix {
  static constexpr unsigned domains = 2;
  static constexpr std::size_t permit_count = 3;

  void pass_values() {
    const auto count_sent = [&](Result<> result) { sent += result ? 1 : 0; };
    const auto count_received = [&](Result<int> value) { received += value.value_or(0); };
    const auto& [sender, receiver] = channels[choose(channels.size())];
    std::ignore = timeout(std::chrono::microseconds(choose(100)), [&]() -> Result<> {
      if (choose(2) == 0) return select(on_send(sender, 1, count_sent), on_recv(channels[0].second, count_received));
      choose(2) == 0 ? count_sent(sender.send(1)) : count_received(receiver.recv());
      return {};
    });
  }

  void increment_while_moving(int& value) {
    const int before = value;
    roam(choose(domains));
    value = before + 1;
    ++increments;
  }

  void use_locks() {
    if (!permits.acquire()) return;
    std::ignore = by_mutex.with_mut([&](int& value) { increment_while_moving(value); });
    std::ignore = by_rwlock.with_mut([&](int& value) { increment_while_moving(value); });
    std::ignore = by_rwlock.with([&](int value) { EXPECT_LE(value, increments); });
    permits.release();
  }

  void use_condvar() {
    auto guard = by_mutex.lock();
    if (!guard) return;
    changed.notify_one();
    std::ignore = timeout(30us, [&] { return changed.wait(*guard); });
  }

  void nest(int depth) {
    try {
      scope([&](Scope& tasks) {
        for (int i = 0; i < 3; ++i) {
          const auto child = tasks.spawn({.priority = static_cast<Priority>(choose(3))}, [=, this] { act(depth - 1); });
          if (choose(4) == 0) child.cancel();
        }
        if (choose(4) == 0) tasks.spawn([] { throw std::range_error(""); });
      });
    } catch (const std::range_error&) {
      yield();
    }
  }

  void act(int depth) {
    for (int round = 0; round < 6; ++round) {
      switch (choose(depth > 0 ? 7 : 5)) {
        case 0:
          pass_values();
          break;
        case 1:
          use_locks();
          break;
        case 2:
          use_condvar();
          break;
        case 3:
          outsider.wake_me_soon();
          roam(choose(domains));
          suspend();
          break;
        case 4:
          yield();
          break;
        default:
          nest(depth);
      }
    }
  }

  Outsider& outsider;
  std::array<std::pair<Sender<int>, Receiver<int>>, 2> channels{channel<int>(0), channel<int>(2)};
  Mutex<int> by_mutex{0};
  RwLock<int> by_rwlock{0};
  Semaphore permits{permit_count};
  Condvar changed{};
  std::atomic<int> sent = 0;
  std::atomic<int> received = 0;
  std::atomic<int> increments = 0;
};

TEST_P(Stress, NothingIsLostOrDoneTwice) {
  Outsider outsider;
  twinrun::run(with_domains(Mix::domains), [&] {
    Mix mix{outsider};
    scope([&](Scope& tasks) {
      for (int i = 0; i < 16; ++i) tasks.spawn([&] { mix.act(2); });
    });
    while (mix.channels[1].second.try_recv()) ++mix.received;
    EXPECT_EQ(mix.received, mix.sent);
    EXPECT_EQ(**mix.by_mutex.lock() + **mix.by_rwlock.lock(), mix.increments);
    EXPECT_TRUE(mix.permits.acquire(Mix::permit_count));
  });
}

}  // namespace
}  // namespace twinrun::test
