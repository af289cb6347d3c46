// Cases for the poller and real sockets. Epoll and the sockets are the kernel's own.
#include <fcntl.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <string>
#include <thread>
#include <tuple>

#include <twinrun/net.hpp>
#include <twinrun/twinrun.hpp>

#include "case.hpp"
#include "platform/net/open_file.hpp"

namespace twinrun::internals {
namespace {

using net::UnixStream;

/// 0 at the end of the stream.
IoResult<char> read_byte(const UnixStream& stream) {
  std::array<char, 1> byte{};
  const auto count = stream.read(byte);
  if (!count) return std::unexpected(count.error());
  return byte[0];
}

/// Makes a few writes enough to fill it.
void narrow(const UnixStream& stream) {
  constexpr int least = 1;
  setsockopt(stream.native_handle(), SOL_SOCKET, SO_SNDBUF, &least, sizeof least);
}

void echo_twice() {
  const auto ends = UnixStream::pair().value();
  const auto echo = [&] {
    for (char byte = 0; (byte = read_byte(ends.second).value()) != 0;) ends.second.write({&byte, 1}).value();
  };
  const auto ask = [&] {
    for (const char byte : {'a', 'b'}) {
      ends.first.write({&byte, 1}).value();
      require(read_byte(ends.first) == byte, "a stream keeps its bytes in order");
    }
    ends.first.shutdown_write().value();
  };
  together({{"echo", echo}, {"client", ask}});
}

void socket_echo(Outside&) { echo_twice(); }

/// The thread that waits for the timer has to hear of the new poller, and then of each descriptor.
void socket_beside_timer(Outside&) {
  beside_distant_timer([] {
    let_others_settle();
    echo_twice();
    let_others_settle();
  });
}

/// The worker that was watching the descriptors is the one that gets blocked, so another has to take over.
void socket_beside_blocked_worker(Outside&) {
  echo_twice();
  block_until_helped(echo_twice);
}

void read_beside_yielder() {
  const auto ends = UnixStream::pair().value();
  bool has_read = false;
  const auto write_and_spin = [&] {
    ends.first.write("a").value();
    for (int turn = 0; !has_read; ++turn) {
      require(turn < 1000, "a busy worker looks at the descriptors");
      yield();
    }
  };
  together({{"reader", [&] { has_read = read_byte(ends.second).has_value(); }}, {"yielder", write_and_spin}});
}

void socket_beside_yielder(Outside&) { read_beside_yielder(); }

/// One of the two sockets is in the set of the blocked worker, and the other worker is never idle.
void socket_of_blocked_worker(Outside&) {
  block_until_helped([] { read_beside_yielder(), read_beside_yielder(); });
}

void socket_back_pressure(Outside&) {
  const auto ends = UnixStream::pair().value();
  narrow(ends.first);
  const std::string sent(12'000, 'x');
  std::string received(sent.size(), ' ');
  together({{"writer", [&] { ends.first.write_all(sent).value(); }},
            {"reader", [&] { ends.second.read_exact(received).value(); }}});
  require(received == sent, "a stream loses nothing while it is full");
}

/// A new socket takes over the descriptor's number and its watch, and must get nothing that was meant for the old one.
void socket_closed_under_waiters(Outside&) {
  constexpr std::string_view gives_closed = "closing a socket ends each call on it with `closed`";
  const auto ends = UnixStream::pair().value();
  narrow(ends.first);
  const auto close_and_reuse = [&] {
    ends.first.close();
    require(ends.first.native_handle() == -1, "a closed socket has no number");
    const auto next = UnixStream::pair().value();
    next.second.write("n").value();
    require(read_byte(next.first) == 'n', "a closed socket's number is used by no call");
    ends.first.close();
    next.second.write("o").value();
    require(read_byte(next.first) == 'o', "a socket is closed once");
  };
  together({{"reader",
             [&] { require(read_byte(ends.first) == std::unexpected(std::error_code(Error::closed)), gives_closed); }},
            {"writer",
             [&] { require(ends.first.write_all(std::string(12'000, 'x')).error() == Error::closed, gives_closed); }},
            {"closer", close_and_reuse}});
}

/// Each new socket gets a watch that another has used.
void sockets_in_turn(Outside&) {
  for (int round = 0; round < 2; ++round) {
    const auto ends = UnixStream::pair().value();
    require(!timeout(20us, [&] { return read_byte(ends.second); }), "an empty socket gives nothing");
    narrow(ends.first);
    const auto fill = [&] { require(!ends.first.write_all(std::string(12'000, 'x')), "a hang-up ends a write"); };
    const auto drain = [&] { require(read_byte(ends.first).value_or(0) == 0, "a hang-up ends a read"); };
    together({{"writer", fill}, {"reader", drain}, {"leaver", [&] { ends.second.close(); }}});
  }
}

/// A reader that gives up leaves the byte to the one behind it.
void socket_reader_gives_up(Outside&) {
  const auto ends = UnixStream::pair().value();
  Score bytes;
  with_scope([&](Scope& scope) {
    const TaskHandle first =
        start(scope, {.name = "impatient"}, [&] { bytes.add(read_byte(ends.second).value_or(0) != 0); });
    start(scope, {.name = "patient"}, [&] { bytes.add(read_byte(ends.second).value() != 0); });
    yield();
    ends.first.write("a").value();
    first.cancel();
    first.wait();
    if (bytes.get() != 0) ends.first.close();
  });
  require(bytes.get() == 1, "a byte is read once");
}

/// A TCP socket takes a short read to show that nothing is left. The end of the stream may have come with those bytes.
void socket_after_a_short_read(Outside&) {
  using namespace detail::io;
  std::array<int, 2> numbers{};
  socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, numbers.data());
  OpenFile reading(numbers[0]);
  const OpenFile writing(numbers[1]);
  const auto read = [&] {
    std::array<char, 2> bytes{};
    IoCall call(detail::Op::read, nullptr, {});
    const auto attempt = [&](int number) { return checked(recv(number, bytes.data(), bytes.size(), 0)); };
    return reading.retry(call, detail::Direction::in, attempt, bytes.size()).value();
  };
  Semaphore got_first(0);
  const auto write = [&] {
    send(numbers[1], "abc", 3, 0);
    got_first.acquire().value();
    send(numbers[1], "d", 1, 0);
    shutdown(numbers[1], SHUT_WR);
  };
  const auto read_all = [&] {
    require(std::array{read(), read()} == std::array<std::size_t, 2>{2, 1}, "a full read leaves the rest to the next");
    got_first.release();
    require(std::array{read(), read(), read()} == std::array<std::size_t, 3>{1, 0, 0},
            "a short read does not hide the end of the stream");
  };
  together({{"reader", read_all}, {"writer", write}});
}

void socket_listener(Outside&) {
  const std::string name = "@twinrun-internals-" + std::string(services::unique_word());
  const auto listener = net::UnixListener::bind(name).value();
  Score served;
  const auto serve = [&] {
    while (const auto accepted = listener.accept()) accepted->write("a").value(), served.add();
  };
  const auto visit = [&] {
    require(read_byte(UnixStream::connect(name).value()) == 'a', "each connection is accepted");
  };
  together(
      {{"server", serve}, {"clients", [&] { together({{"client", visit}, {"client", visit}}), listener.close(); }}});
  require(served.get() == 2, "each connection is accepted once");
}

/// While a task waits for a descriptor, another thread may still make it ready, so the run is not deadlocked.
void descriptor_of_outside_thread(Outside& outside) {
  const int event = eventfd(0, EFD_NONBLOCK);
  outside.start([copy = fcntl(event, F_DUPFD_CLOEXEC, 0)] { eventfd_write(copy, 1), close(copy); });
  net::wait_readable(event).value();
  eventfd_t count = 0;
  require(eventfd_read(event, &count) == 0, "a wait for a descriptor ends when it is ready");
  close(event);
}

/// A seeded run has no poller, and looks at a descriptor from time to time.
void descriptor_of_another_task(Outside&) {
  const int event = eventfd(0, EFD_NONBLOCK);
  const auto before = now();
  require(!timeout(3ms, [&] { return net::wait_readable(event); }), "a wait for a descriptor can be cancelled");
  together({{"waiter",
             [&] {
               net::wait_readable(event).value(),
                   require(now() - before >= 8ms, "a wait for a descriptor ends when it is ready");
             }},
            {"writer", [&] { std::ignore = sleep(5ms), eventfd_write(event, 1); }}});
  close(event);
}

/// The bytes come when the reader is in another wait.
void reader_has_moved_on(Outside&) {
  const auto ends = UnixStream::pair().value();
  Semaphore gave_up(0);
  const auto read_and_sleep = [&] {
    require(!timeout(20us, [&] { return read_byte(ends.second); }), "an empty socket gives nothing");
    gave_up.release();
    const auto before = now();
    require(sleep(10ms) && now() - before >= 10ms, "a reader that has given up is not woken");
  };
  together({{"reader", read_and_sleep}, {"writer", [&] { gave_up.acquire().value(), ends.first.write("a").value(); }}});
}

/// Once nothing waits for a descriptor any more, a deadlock is found as before.
void deadlock_after_sockets(Outside&) {
  echo_twice();
  suspend();
}

/// No task is spawned after the poller is made, so only the poller's news can reach the thread that waits for the
/// timer.
void first_descriptor_beside_timer(Outside& outside) {
  beside_distant_timer([&] {
    let_others_settle();
    std::this_thread::sleep_for(2ms);
    const int event = eventfd(0, EFD_NONBLOCK);
    outside.start([copy = fcntl(event, F_DUPFD_CLOEXEC, 0)] {
      std::this_thread::sleep_for(10ms), eventfd_write(copy, 1), close(copy);
    });
    net::wait_readable(event).value();
    close(event);
  });
}

constexpr auto listed_socket_cases = std::to_array<Case>({
    {"socket_echo", socket_echo, on_any, 4},
    {"socket_beside_timer", socket_beside_timer, on_any, 4},
    {"socket_beside_blocked_worker", socket_beside_blocked_worker, on_two_threads, 4},
    {"socket_beside_yielder", socket_beside_yielder, on_one_worker, 100},
    {"socket_of_blocked_worker", socket_of_blocked_worker,
     [](const Setup& setup) { return on_p2(setup) && setup.workers == 2 && !on_shipped_sizes(setup); }, 20},
    {"socket_back_pressure", socket_back_pressure, on_any, 8},
    {"socket_closed_under_waiters", socket_closed_under_waiters, on_any, 2},
    {"sockets_in_turn", sockets_in_turn, on_any, 4},
    {"socket_reader_gives_up", socket_reader_gives_up, on_any, 2},
    {"socket_after_a_short_read", socket_after_a_short_read, on_any, 5},
    {"socket_listener", socket_listener, on_any, 8},
    {"descriptor_of_outside_thread", descriptor_of_outside_thread, on_any, 2},
    {"descriptor_of_another_task", descriptor_of_another_task, in_any_mode, twice_in_each},
    {"reader_has_moved_on", reader_has_moved_on, in_any_mode, 20},
    {.name = "deadlock_after_sockets", .program = deadlock_after_sockets, .cost = 4, .verdict = Verdict::deadlock},
    {"first_descriptor_beside_timer", first_descriptor_beside_timer, on_patient_clock, 10},
});

}  // namespace

std::span<const Case> socket_cases() { return listed_socket_cases; }

}  // namespace twinrun::internals
