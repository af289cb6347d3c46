#include <stdexcept>

#include "support/every_runtime.hpp"

namespace twinrun::test {
namespace {

SUITE_ON_EVERY_RUNTIME(Locks);

template <class F>
void in_tasks(int count, F body) {
  scope([&](Scope& tasks) {
    for (int i = 0; i < count; ++i) tasks.spawn(body);
  });
}

void increment_slowly(int& value) {
  const int before = value;
  yield();
  value = before + 1;
}

TEST_P(Locks, AMutexExcludes) {
  run([] {
    Mutex<int> counter(0);
    in_tasks(8, [&] {
      for (int i = 0; i < 30; ++i) EXPECT_TRUE(counter.with_mut(increment_slowly));
    });
    EXPECT_EQ(counter.with([](int value) { return value; }), 240);
  });
}

TEST_P(Locks, AMutexStarvesNoWaiter) {
  run([] {
    Mutex<bool> stop(false);
    const auto hog = [](bool stopped) {
      yield();
      return stopped;
    };
    scope([&](Scope& tasks) {
      tasks.spawn([&] { EXPECT_TRUE(stop.with_mut([](bool& stopped) { stopped = true; })); });
      while (!*stop.with(hog)) {
      }
    });
  });
}

TEST_P(Locks, AMutexIsNeverPoisoned) {
  run([] {
    Mutex<int> mutex(1);
    EXPECT_THROW(std::ignore = mutex.with([](int) { throw std::runtime_error(""); }), std::runtime_error);
    EXPECT_EQ(**mutex.lock(), 1);
  });
}

TEST_P(Locks, MisusePanicsInTheTaskThatDidIt) {
  run([] {
    RawMutex mutex;
    RawRwLock rwlock;
    EXPECT_TRUE(mutex.lock());
    EXPECT_TRUE(rwlock.lock());
    EXPECT_THROW(std::ignore = mutex.lock(), Panic);
    EXPECT_THROW(std::ignore = rwlock.read_lock(), Panic);
    in_tasks(1, [&] {
      EXPECT_THROW(mutex.unlock(), Panic);
      EXPECT_THROW(rwlock.unlock(), Panic);
      EXPECT_FALSE(mutex.try_lock());
    });
    mutex.unlock();
    rwlock.unlock();
  });
}

TEST_P(Locks, ReadersShareAndWritersExclude) {
  run([] {
    RwLock<int> value(0);
    {
      const auto held = value.read_lock();
      in_tasks(1, [&] {
        EXPECT_EQ(error_of(timeout(1ms, [&] { return value.with_mut([](int&) {}); })), Error::timed_out);
        EXPECT_TRUE(value.read_lock());
      });
    }
    in_tasks(8, [&] { EXPECT_TRUE(value.with_mut(increment_slowly)); });
    EXPECT_EQ(**value.read_lock(), 8);
  });
}

TEST_P(Locks, ASemaphoreAdmitsNoMoreThanItsPermits) {
  run([] {
    Semaphore permits(3);
    Atomic<int> inside;
    in_tasks(20, [&] {
      EXPECT_TRUE(permits.acquire());
      EXPECT_LT(inside.fetch_add(1), 3);
      yield();
      inside.fetch_add(-1);
      permits.release();
    });
    EXPECT_EQ(error_of(timeout(1ms, [&] { return permits.acquire(4); })), Error::timed_out);
    EXPECT_TRUE(permits.acquire(3));
  });
}

TEST_P(Locks, AConditionWaitReturnsWithTheMutexHeld) {
  run([] {
    Mutex<int> arrived(0);
    Condvar everybody;
    in_tasks(6, [&] {
      auto guard = *arrived.lock();
      if (++*guard == 6) everybody.notify_all();
      EXPECT_TRUE(everybody.wait(guard, [](int count) { return count == 6; }));
    });

    auto guard = *arrived.lock();
    EXPECT_EQ(error_of(timeout(1ms, [&] { return everybody.wait(guard); })), Error::timed_out);
    in_tasks(1, [&] { EXPECT_FALSE(arrived.try_lock()); });
  });
}

TEST_P(Locks, AtomicsGiveWhatTheyFound) {
  run([] {
    Atomic<int> value(1);
    EXPECT_EQ(value.exchange(2), 1);
    EXPECT_EQ(value.fetch_add(3), 2);
    int expected = 0;
    EXPECT_FALSE(value.compare_exchange(expected, 9));
    EXPECT_EQ(expected, 5);
    EXPECT_TRUE(value.compare_exchange(expected, 9));
    EXPECT_EQ(value.load(), 9);
  });
}

}  // namespace
}  // namespace twinrun::test
