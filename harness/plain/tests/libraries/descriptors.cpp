// Threads that wait for one another through descriptors, as event loops do.
#include <poll.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include <chrono>
#include <cstdint>
#include <string>
#include <thread>

#include "cases.hpp"

namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

void pipe_to_its_end() {
  int ends[2];
  assert(pipe(ends) == 0);
  int published = 0;
  const std::jthread writer([&] {
    published = 1;
    assert(write(ends[1], "a", 1) == 1 && write(ends[1], "b", 1) == 1);
    close(ends[1]);
  });
  std::string heard;
  for (char letter = 0; read(ends[0], &letter, 1) == 1;) heard += letter;
  assert(heard == "ab" && published == 1);
}

void poll_and_select() {
  const int event = eventfd(0, 0);
  const std::jthread waker([&] { std::this_thread::sleep_for(90s), eventfd_write(event, 1); });
  const auto start = Clock::now();
  pollfd asked{.fd = event, .events = POLLIN, .revents = 0};
  assert(poll(&asked, 1, 60'000) == 0 && (Clock::now() - start) / 1s == 60);
  fd_set readable{};
  FD_SET(event, &readable);
  assert(select(event + 1, &readable, nullptr, nullptr, nullptr) == 1 && FD_ISSET(event, &readable));
}

void periodic_timer() {
  const int timer = timerfd_create(CLOCK_MONOTONIC, 0);
  itimerspec setting{.it_interval = {10, 0}, .it_value = {60, 0}};
  const auto start = Clock::now();
  timerfd_settime(timer, 0, &setting, nullptr);
  std::uint64_t times = 0;
  assert(read(timer, &times, 8) == 8 && times == 1 && (Clock::now() - start) / 1s == 60);
  std::this_thread::sleep_for(35500ms);
  assert(read(timer, &times, 8) == 8 && times == 3);
  assert(timerfd_gettime(timer, &setting) == 0 && setting.it_value.tv_sec == 4);
}

void wait_in_epoll_for(int descriptor) {
  const int epoll = epoll_create1(0);
  epoll_event event{.events = EPOLLIN, .data = {}};
  epoll_ctl(epoll, EPOLL_CTL_ADD, descriptor, &event);
  epoll_wait(epoll, &event, 1, -1);
}

/// Another thread may take the event first.
void stolen_wakeup() {
  const int event = eventfd(1, EFD_NONBLOCK);
  eventfd_t count = 0;
  const std::jthread thief([&] { eventfd_read(event, &count); });
  wait_in_epoll_for(event);
}

/// The socket is never bound or connected, but twinrun cannot know what else might make it ready.
void foreign_socket() { wait_in_epoll_for(socket(AF_UNIX, SOCK_DGRAM, 0)); }

}  // namespace

int main(int, char** words) {
  return run_case(words[1], {{"pipe_to_its_end", pipe_to_its_end},
                             {"poll_and_select", poll_and_select},
                             {"periodic_timer", periodic_timer},
                             {"stolen_wakeup", stolen_wakeup},
                             {"foreign_socket", foreign_socket}});
}
