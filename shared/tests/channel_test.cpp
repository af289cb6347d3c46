#include <memory>
#include <string>

#include "support/every_runtime.hpp"

namespace twinrun::test {
namespace {

SUITE_ON_EVERY_RUNTIME(Channels);

TEST_P(Channels, KeepOrderAtEveryCapacityAndCloseWithTheLastSender) {
  for (const std::size_t capacity : {0, 1, 3, 1000}) {
    run_scope([&](Scope& tasks) {
      auto [sender, receiver] = channel<std::string>(capacity);
      const auto produce = [](const Sender<std::string>& out) {
        for (int i = 0; i < 200; ++i) EXPECT_TRUE(out.send(std::to_string(i)));
      };
      tasks.spawn(produce, std::move(sender));
      for (int i = 0; i < 200; ++i) EXPECT_EQ(receiver.recv(), std::to_string(i));
      EXPECT_EQ(error_of(receiver.recv()), Error::closed);
    });
  }
}

TEST_P(Channels, TriesDoNotWaitAndACloseDrains) {
  run([] {
    auto [sender, receiver] = channel<int>(1);
    EXPECT_EQ(error_of(receiver.try_recv()), Error::empty);
    EXPECT_TRUE(sender.try_send(1));
    EXPECT_EQ(error_of(sender.try_send(2)), Error::full);
    receiver.close();
    sender.close();
    EXPECT_EQ(error_of(sender.send(3)), Error::closed);
    EXPECT_EQ(receiver.recv(), 1);
    EXPECT_EQ(error_of(receiver.try_recv()), Error::closed);
  });
}

TEST_P(Channels, LosingTheLastReceiverFreesABlockedSenderWithItsValue) {
  run_scope([](Scope& tasks) {
    auto [sender, receiver] = channel<std::unique_ptr<int>>(0);
    tasks.spawn([](const Receiver<std::unique_ptr<int>>&) { std::ignore = sleep(1ms); }, std::move(receiver));
    auto value = std::make_unique<int>(1);
    EXPECT_EQ(error_of(sender.send(std::move(value))), Error::closed);
    EXPECT_NE(value, nullptr);  // NOLINT(bugprone-use-after-move)
  });
}

TEST_P(Channels, DeliverEachValueOnceAmongManyTasks) {
  run([] {
    Atomic<long> total;
    scope([&](Scope& tasks) {
      auto [sender, receiver] = channel<long>(2);
      for (int task = 0; task < 4; ++task) {
        tasks.spawn([out = sender] {
          for (long i = 1; i <= 250; ++i) EXPECT_TRUE(out.send(i));
        });
        tasks.spawn([&total, in = receiver] {
          while (const Result<long> value = in.recv()) total.fetch_add(*value);
        });
      }
    });
    EXPECT_EQ(total.load(), 4 * 250 * 251 / 2);
  });
}

TEST_P(Channels, ASelectCommitsExactlyOneArm) {
  run([] {
    auto [to_a, from_a] = channel<int>(1);
    auto [to_b, from_b] = channel<int>(1);
    EXPECT_TRUE(to_a.send(1));
    const Result<int> arm =
        select(on_recv(from_a, [](Result<int>) { return 0; }), on_send(to_b, 2, [](Result<>) { return 1; }));
    EXPECT_EQ(from_a.try_recv().has_value(), arm == 1);
    EXPECT_EQ(from_b.try_recv().has_value(), arm == 1);
  });
}

TEST_P(Channels, ASelectFallsBackOnlyIfNoArmIsReady) {
  run([] {
    auto [sender, receiver] = channel<int>(0);
    const auto received = [](Result<int> value) { return value ? 'v' : 'c'; };
    EXPECT_EQ(select(on_recv(receiver, received), otherwise([] { return 'd'; })), 'd');
    EXPECT_EQ(select(on_recv(receiver, received), after(1ms, [] { return 't'; })), 't');
    sender.close();
    EXPECT_EQ(select(on_recv(receiver, received), otherwise([] { return 'd'; })), 'c');
    EXPECT_EQ(select(on_recv(receiver, received), after(0ms, [] { return 't'; })), 'c');
  });
}

TEST_P(Channels, TwoSelectsMeetAtRendezvous) {
  run([] {
    auto [to_a, from_a] = channel<int>(0);
    auto [to_b, from_b] = channel<int>(0);
    scope([&](Scope& tasks) {
      tasks.spawn([&] {
        for (int i = 0; i < 200; ++i) EXPECT_TRUE(Select().on_send(to_a, i).on_send(to_b, i).wait());
      });
      for (int i = 0; i < 200; ++i) {
        std::optional<int> value;
        EXPECT_TRUE(Select().on_recv(from_b, value).on_recv(from_a, value).wait());
        EXPECT_EQ(value, i);
      }
    });
  });
}

}  // namespace
}  // namespace twinrun::test
