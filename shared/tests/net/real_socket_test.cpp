// What only a real descriptor can do wrong.
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/resource.h>

#include <atomic>
#include <csignal>
#include <filesystem>
#include <thread>
#include <vector>

#include "support.hpp"

namespace twinrun::test {
namespace {

SUITE_ON_FREE_RUNTIMES(RealSocket);

int nodelay_of(const TcpStream& stream) {
  int on = -1;
  socklen_t size = sizeof on;
  getsockopt(stream.native_handle(), IPPROTO_TCP, TCP_NODELAY, &on, &size);
  return on;
}

auto open_descriptors() { return std::ranges::distance(std::filesystem::directory_iterator("/proc/self/fd")); }

/// While it lives, no descriptor can be opened.
class NoDescriptors {
 public:
  NoDescriptors() {
    getrlimit(RLIMIT_NOFILE, &before_);
    const rlimit none{0, before_.rlim_max};
    setrlimit(RLIMIT_NOFILE, &none);
  }
  ~NoDescriptors() { setrlimit(RLIMIT_NOFILE, &before_); }

 private:
  rlimit before_{};
};

TEST_P(RealSocket, HasNodelayAndIsNotInherited) {
  run([] {
    const auto [client, server] = connected();
    for (const TcpStream* end : {&client, &server}) {
      EXPECT_EQ(nodelay_of(*end), 1);
      EXPECT_EQ(fcntl(end->native_handle(), F_GETFD), FD_CLOEXEC);
      must(end->set_nodelay(false));
      EXPECT_EQ(nodelay_of(*end), 0);
    }
  });
}

TEST_P(RealSocket, RunningOutOfDescriptorsIsAnErrorAndThenLifeGoesOn) {
  const auto before = open_descriptors();
  run([] {
    {
      const NoDescriptors even_for_the_poller;
      EXPECT_EQ(code_of(TcpListener::bind("127.0.0.1", 0)), std::errc::too_many_files_open);
    }
    const TcpListener listener = must(TcpListener::bind("127.0.0.1", 0));
    const TcpStream client = must(TcpStream::connect(listener.local_address()));
    {
      const NoDescriptors none;
      EXPECT_EQ(code_of(listener.accept()), std::errc::too_many_files_open);
      EXPECT_EQ(code_of(TcpStream::connect(listener.local_address())), std::errc::too_many_files_open);
      EXPECT_EQ(code_of(UnixStream::pair()), std::errc::too_many_files_open);
      const auto found = net::resolve("localhost", 80);  // Some systems know it without reading a file.
      EXPECT_TRUE(found || found.error() == std::errc::too_many_files_open) << found.error().message();
      EXPECT_EQ(code_of(timeout(1ms, [&] { return read_a_byte(client); })), Error::timed_out);
    }
    must(must(listener.accept()).write_all("late"));
    EXPECT_EQ(read_to_end(client), "late");
  });
  EXPECT_EQ(open_descriptors(), before);
}

TEST_P(RealSocket, ACallInFlightNeverReachesTheNextOwnerOfItsNumber) {
  run([] {
    for (int round = 0; round < 200; ++round) {
      const auto old_pair = must(UnixStream::pair());
      std::pair<UnixStream, UnixStream> new_pair;
      scope([&](Scope& tasks) {
        tasks.spawn([&] {
          while (old_pair.first.write("stray")) {
          }
        });
        tasks.spawn([&] { EXPECT_EQ(code_of(read_a_byte(old_pair.first)), Error::closed); });
        must(read_a_byte(old_pair.second));
        old_pair.first.close();
        new_pair = must(UnixStream::pair());
        must(new_pair.second.write_all("own"));
      });
      must(new_pair.first.shutdown_write());
      must(new_pair.second.shutdown_write());
      ASSERT_EQ(read_to_end(new_pair.first), "own");
      ASSERT_EQ(read_to_end(new_pair.second), "");
    }
  });
}

TEST_P(RealSocket, UrgentDataDoesNotHideWhatFollows) {
  run([] {
    const auto [client, server] = connected();
    EXPECT_EQ(code_of(timeout(1ms, [&] { return read_a_byte(server); })), Error::timed_out);
    EXPECT_EQ(send(client.native_handle(), "ab!", 3, MSG_OOB), 3);
    must(client.write_all("cd"));
    let_others_block();
    EXPECT_EQ(read_text(server, 4), "abcd");
  });
}

TEST_P(RealSocket, AConnectThatTheBacklogHoldsUpCanTimeOut) {
  const std::string name = "@twinrun-backlog-" + std::to_string(getpid());
  const auto fill_backlog = [](const net::Socket& listener, auto connect) {
    ASSERT_EQ(listen(listener.native_handle(), 0), 0);
    std::vector<net::Stream> queued;
    for (auto stream = connect(); stream || code_of(stream) != Error::timed_out; stream = timeout(20ms, connect)) {
      queued.push_back(must(std::move(stream)));
      ASSERT_LT(queued.size(), 10U);
    }
  };
  run([&] {
    const TcpListener tcp = must(TcpListener::bind("127.0.0.1", 0));
    fill_backlog(tcp, [&] { return TcpStream::connect(tcp.local_address()); });
    const UnixListener local = must(UnixListener::bind(name));
    fill_backlog(local, [&] { return UnixStream::connect(name); });
    scope([&](Scope& tasks) {
      tasks.spawn([&] { must(UnixStream::connect(name)); });
      let_others_block();
      must(local.accept());
    });
  });
}

TEST_P(RealSocket, ALoopOfYieldsDoesNotKeepItFromBeingPolled) {
  std::atomic<bool> answered = false;
  run([&] {
    const Ends ends = connected();
    scope([&](Scope& tasks) {
      tasks.spawn([&] { answered = must(read_a_byte(ends.server)) == 1; });
      let_others_block();
      must(ends.client.write_all("x"));
      for (int spinner = 0; spinner < 10; ++spinner) {
        tasks.spawn([&] {
          while (!answered) yield();
        });
      }
    });
  });
  EXPECT_TRUE(answered);
}

// The handler has no SA_RESTART, and lands in every futex wait and poll of the run.
TEST_P(RealSocket, AStormOfSignalsChangesNothing) {
  static std::atomic<int> caught = 0;
  struct sigaction counting{};
  struct sigaction before{};
  counting.sa_handler = [](int) { ++caught; };
  sigaction(SIGURG, &counting, &before);
  std::jthread storm([](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task")) {
        tgkill(getpid(), std::stoi(thread.path().filename()), SIGURG);
      }
      std::this_thread::sleep_for(200us);
    }
  });
  const std::string text = numbered_text(std::size_t{1} << 20);
  run_scope([&](Scope& tasks) {
    Ends ends = connected("localhost");
    tasks.spawn(echo_until_end, std::move(ends.server));
    for (const int enough = caught + 100; caught < enough;) {
      const auto start = std::chrono::steady_clock::now();
      EXPECT_EQ(code_of(timeout(2ms, [&] { return read_a_byte(ends.client); })), Error::timed_out);
      EXPECT_GE(std::chrono::steady_clock::now() - start, 2ms);
      scope([&](Scope& writer) {
        writer.spawn([&] { must(ends.client.write_all(text)); });
        EXPECT_TRUE(read_text(ends.client, text.size()) == text);
      });
    }
  });
  storm = {};
  sigaction(SIGURG, &before, nullptr);
}

TEST_P(RealSocket, ServesOneFreeRunAfterAnotherButNoSeededOne) {
  const Ends ends = run([] { return connected(); });
  for (int round = 0; round < 2; ++round) {
    run_scope([&](Scope& tasks) {
      tasks.spawn([&] { EXPECT_EQ(read_text(ends.server, 2), "hi"); });
      let_others_block();
      must(ends.client.write_all("hi"));
    });
  }
  EXPECT_THAT([&] { std::ignore = twinrun::run({.seed = 1}, [&] { return ends.client.write("x"); }); },
              throws("only its own sockets"));
}

}  // namespace
}  // namespace twinrun::test
