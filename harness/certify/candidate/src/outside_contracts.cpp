// Deadlocks, and what reaches a run from outside: holds, other threads, other runs and sockets.
#include <unistd.h>

#include <array>
#include <atomic>
#include <future>
#include <string>
#include <thread>

#include <twinrun/net.hpp>

#include "checking.hpp"

namespace twinrun::candidate {
namespace {

/// A runtime that never calls `stuck` hangs here.
void require_deadlock(Runtime runtime, const std::function<void()>& body) try {
  run_on(runtime, body);
  require(false, "a task went on that nothing had signalled");
} catch (const Deadlock&) {
  return;
}

void deadlock_is_found(Runtime runtime) {
  require_deadlock(runtime, [] { together({[] { suspend(); }, [] { std::ignore = Semaphore(0).acquire(); }}); });
  require_deadlock(runtime, [] { std::ignore = timeout(1h, [] { return sleep(1ms); }), suspend(); });
  require_no_deadlock("a run was called stuck while a timer was armed",
                      [&] { run_on(runtime, [] { std::ignore = sleep(20ms); }); });
}

void holds_keep_open(Runtime runtime) {
  std::jthread outsider;
  require_no_deadlock("a run was called stuck while something outside could still wake a task", [&] {
    run_on(runtime, [&] {
      outsider = std::jthread([waker = Waker()] { std::this_thread::sleep_for(20ms), waker.wake(); });
      suspend();
      blocking([] { std::this_thread::sleep_for(5ms); });
      require(parallel::reduce(std::array{1, 2, 3}, 0) == 6, "a task went on before the pool had done its work");
      // Each Waker goes just after it was used.
      for (int round = 0; round < 200; ++round) {
        outsider = std::jthread([waker = Waker()] { waker.wake(); });
        suspend();
      }
    });
  });
  require_deadlock(runtime, [&] {
    outsider = std::jthread([waker = Waker()] { std::this_thread::sleep_for(20ms); });
    suspend();
  });
}

void runs_are_apart(Runtime runtime) {
  Global<int> count("count", 0);
  const auto count_up = [&] {
    for (int round = 0; round < 100; ++round) count.with_mut([](int& value) { ++value, yield(); }).value();
  };
  require_no_deadlock("a task stayed parked after a task of another run had signalled it", [&] {
    auto other = std::async(std::launch::async, [&] { run_on(runtime, count_up); });
    run_on(runtime, count_up);
    other.get();
  });
  run_on(runtime,
         [&] { require(count.with([](int value) { return value; }) == 400, "two runs held one lock at once"); });
}

void sockets(Runtime runtime) {
  run_on(runtime, [] {
    const auto listener = net::TcpListener::bind("127.0.0.1", 0).value();
    const std::string sent(4 << 20, 'x');
    std::string received(sent.size(), ' ');
    std::atomic<bool> has_received = false;
    together(
        {[&] { listener.accept()->write_all(sent).value(); },
         [&] { net::TcpStream::connect(listener.local_address())->read_exact(received).value(), has_received = true; },
         [&] {
           while (!has_received) yield();
         }});
    require(received == sent, "a stream lost bytes");
    require(!timeout(2ms, [&] { return listener.accept(); }), "a wait for a socket was not cancelled");
    together(
        {[&] { require(listener.accept().error() == Error::closed, "closing a socket did not end a wait for it"); },
         [&] { std::ignore = sleep(2ms), listener.close(); }});
  });
  // With nothing else to do, the runtime has to sleep in the poller.
  run_on(runtime, [] {
    const auto ends = net::UnixStream::pair().value();
    const std::jthread writer([number = ends.first.native_handle()] {
      std::this_thread::sleep_for(10ms), std::ignore = ::write(number, "a", 1);
    });
    std::array<char, 1> byte{};
    require(ends.second.read(byte) == 1, "a read did not get the byte that came");
  });
}

constexpr auto listed_outside_contracts = std::to_array<Contract>({
    {"deadlock_is_found", "deadlock-detected", deadlock_is_found},
    {"holds_keep_open", "holds-keep-open", holds_keep_open, Needs::threads},
    {"runs_are_apart", "runs-are-apart", runs_are_apart, Needs::threads},
    {"sockets", "net-handles", sockets, Needs::sockets},
});

}  // namespace

std::span<const Contract> outside_contracts() { return listed_outside_contracts; }

}  // namespace twinrun::candidate
