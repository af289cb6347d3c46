// The calls in which a worker sleeps, as the runtimes make them. Each line of output must be the same on the kernel and
// under every schedule of the search.
#include <linux/futex.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <ctime>
#include <thread>

namespace {

std::atomic<std::uint32_t> word = 0;

void show(const char* what, long result) { std::printf("%s: %ld\n", what, result < 0 ? -errno : result); }

long wait_while(std::uint32_t expected, const timespec* until) {
  return syscall(SYS_futex, &word, FUTEX_WAIT_BITSET_PRIVATE, expected, until, nullptr, FUTEX_BITSET_MATCH_ANY);
}

long wake() { return syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, 1); }

void try_futexes() {
  show("a wait for another value", wait_while(1, nullptr));
  show("a wake with no waiter", wake());
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  long result = 0;
  while (result == 0) result = wait_while(0, &now);  // It may return for no reason.
  show("a wait past its deadline", result);
}

void try_descriptors() {
  const int epoll = epoll_create1(0);
  const int event = eventfd(0, EFD_NONBLOCK);
  std::array<int, 2> ends{};
  socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends.data());
  epoll_event edge{.events = EPOLLIN | EPOLLET, .data = {}};
  epoll_ctl(epoll, EPOLL_CTL_ADD, ends[0], &edge);
  std::array<pollfd, 2> watched{{{event, POLLIN, 0}, {epoll, POLLIN, 0}}};
  const auto await = [&](const timespec* limit) {
    ppoll(watched.data(), watched.size(), limit, nullptr);
    return watched[0].revents * 10 + watched[1].revents;
  };
  const timespec moment{.tv_sec = 0, .tv_nsec = 1000};
  show("a poll of nothing ready", await(&moment));

  std::thread interrupter([&] { eventfd_write(event, 1); });
  show("a poll that is interrupted", await(nullptr));
  interrupter.join();
  eventfd_t count = 0;
  eventfd_read(event, &count);

  std::thread writer([&] { send(ends[1], "a", 1, 0); });
  show("a poll that a byte ends", await(nullptr));
  writer.join();
  show("the byte's edge", epoll_wait(epoll, &edge, 1, 0));
  show("a second edge", epoll_wait(epoll, &edge, 1, 0));
  show("a poll after the edge", await(&moment));
  for (const int descriptor : {epoll, event, ends[0], ends[1]}) close(descriptor);
}

}  // namespace

int main() {
  try_futexes();
  try_descriptors();
}
