#include <poll.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <span>

#include <twinrun/core/waiting.hpp>
#include <twinrun/core/watch.hpp>
#include <twinrun/platform/poller.hpp>

#include "posix.hpp"

namespace twinrun::detail {

Poller::Poller() : epoll_(epoll_create1(EPOLL_CLOEXEC)) {
  if (epoll_ < 0) throw_errno("twinrun: cannot open epoll");
  interruption_ = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
  if (interruption_ < 0) {
    close(epoll_);
    throw_errno("twinrun: cannot open an eventfd");
  }
  static sync::Atomic<std::uint64_t> pollers_made = 0;
  serial_ = pollers_made.fetch_add(1) + 1;
}

Poller::~Poller() {
  close(interruption_);
  close(epoll_);
}

// The eventfd is kept out of the epoll set, so that a busy worker's `dispatch` cannot swallow an interruption.
void Poller::await(sync::Instant deadline) noexcept {
  std::array watched{pollfd{.fd = interruption_, .events = POLLIN}, pollfd{.fd = epoll_, .events = POLLIN}};
  const timespec left = to_timespec(std::max(deadline - sync::now(), sync::Instant::duration::zero()));
  ppoll(watched.data(), watched.size(), deadline == sync::Instant::max() ? nullptr : &left, nullptr);
  eventfd_t count = 0;
  if (watched[0].revents != 0) eventfd_read(interruption_, &count);
}

void Poller::interrupt() const noexcept { eventfd_write(interruption_, 1); }

void Poller::dispatch() noexcept {
  constexpr std::uint32_t broken = EPOLLHUP | EPOLLERR;
  constexpr std::uint32_t irregular = broken | EPOLLRDHUP | EPOLLPRI;
  std::array<epoll_event, 128> events;
  const int count = epoll_wait(epoll_, events.data(), events.size(), 0);
  WaitQueue served;
  for (const epoll_event& event : std::span(events).first(std::max(count, 0))) {
    Watch& watch = *static_cast<Watch*>(event.data.ptr);
    if ((event.events & irregular) != 0) watch.irregular.store(true);
    if ((event.events & (EPOLLIN | irregular)) != 0) watch.count_edge(Direction::in, served);
    if ((event.events & (EPOLLOUT | broken)) != 0) watch.count_edge(Direction::out, served);
  }
  while (const Waiter* waiter = served.pop_front()) wake_as_expected(*waiter->task);
}

std::error_code Poller::add(int descriptor, Watch& watch) const noexcept {
  if (watch.poller.load() == serial_) return {};
  epoll_event wanted{.events = EPOLLIN | EPOLLOUT | EPOLLRDHUP | EPOLLPRI | EPOLLET, .data = {.ptr = &watch}};
  if (epoll_ctl(epoll_, EPOLL_CTL_ADD, descriptor, &wanted) < 0) {
    // A reader and a writer may both come here. Or the entry is another watch's: epoll remembers a closed number for as
    // long as its file is open under a second one, which may since have been copied to the first.
    if (last_error().value() != EEXIST || epoll_ctl(epoll_, EPOLL_CTL_MOD, descriptor, &wanted) < 0)
      return last_error();
  }
  watch.poller.store(serial_);
  return {};
}

void Poller::remove(int descriptor) const noexcept { epoll_ctl(epoll_, EPOLL_CTL_DEL, descriptor, nullptr); }

}  // namespace twinrun::detail
