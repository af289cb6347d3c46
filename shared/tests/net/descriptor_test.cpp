#include <fcntl.h>

#include <thread>

#include "support.hpp"

namespace twinrun::test {
namespace {

struct Pipe {
  Pipe() { EXPECT_EQ(pipe2(ends.data(), O_NONBLOCK), 0); }
  ~Pipe() { std::ranges::for_each(ends, close); }
  bool put() const { return write(ends[1], "x", 1) == 1; }
  bool take() const {
    char byte = 0;
    return read(ends[0], &byte, 1) == 1;
  }

  std::array<int, 2> ends{};
};

SUITE_ON_EVERY_RUNTIME(AnyDescriptor);

TEST_P(AnyDescriptor, WakesEveryWaiterAndStaysReady) {
  const Pipe pipe;
  run([&] {
    for (int round = 0; round < 3; ++round) {
      EXPECT_EQ(code_of(timeout(1ms, [&] { return net::wait_readable(pipe.ends[0]); })), Error::timed_out);
      scope([&](Scope& tasks) {
        for (int copy = 0; copy < 3; ++copy) tasks.spawn([&] { must(net::wait_readable(pipe.ends[0])); });
        let_others_block();
        pipe.put();
      });
      must(net::wait_readable(pipe.ends[0]));
      EXPECT_TRUE(pipe.take());
    }
  });
}

TEST_P(AnyDescriptor, WaitsForRoom) {
  const Pipe pipe;
  run_scope([&](Scope& tasks) {
    while (pipe.put()) {
    }
    EXPECT_EQ(code_of(timeout(1ms, [&] { return net::wait_writable(pipe.ends[1]); })), Error::timed_out);
    tasks.spawn([&] {
      while (pipe.take()) {
      }
    });
    must(net::wait_writable(pipe.ends[1]));
    EXPECT_TRUE(pipe.put());
  });
}

TEST_P(AnyDescriptor, WaitingForTheOutsideIsNoDeadlockButWhatFollowsCanBe) {
  const Pipe pipe;
  const std::jthread outside([&] {
    std::this_thread::sleep_for(20ms);
    pipe.put();
  });
  bool woken = false;
  const auto body = [&] {
    must(net::wait_readable(pipe.ends[0]));
    woken = true;
    const Ends idle = connected();
    std::ignore = Semaphore(0).acquire();
  };
  EXPECT_THROW(run(body), Deadlock);
  EXPECT_TRUE(woken);
}

SUITE_ON_FREE_RUNTIMES(CopiedDescriptor);

// Epoll remembers a closed number for as long as its file is open under another.
TEST_P(CopiedDescriptor, CanBeWaitedForAfterItsSocketIsClosed) {
  run_scope([](Scope& tasks) {
    const auto [original, peer] = must(UnixStream::pair());
    EXPECT_EQ(code_of(timeout(1ms, [&] { return read_a_byte(original); })), Error::timed_out);
    const int copy = dup(original.native_handle());
    original.close();
    auto waiter = tasks.spawn([copy] { return timeout(10s, [copy] { return net::wait_readable(copy); }); });
    let_others_block();
    must(peer.write_all("x"));
    EXPECT_EQ(code_of(waiter.join()), std::error_code());
    close(copy);
  });
}

TEST_P(AnyDescriptor, AFileIsAlwaysReadyAndABadNumberIsAnError) {
  run([] {
    const int file = open(TWINRUN_SOURCE_DIR "/CMakeLists.txt", O_RDONLY);
    must(net::wait_readable(file));
    close(file);
    EXPECT_EQ(code_of(net::wait_readable(1 << 29)), std::errc::bad_file_descriptor);
    EXPECT_EQ(code_of(net::wait_writable(-1)), std::errc::bad_file_descriptor);
  });
}

}  // namespace
}  // namespace twinrun::test
