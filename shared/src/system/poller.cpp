#include <poll.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include <twinrun/seam/poller.hpp>

#include "posix.hpp"

namespace twinrun::detail {

Poller::Poller() : epoll_(epoll_create1(EPOLL_CLOEXEC)) {
  if (epoll_ < 0) throw_errno("twinrun: cannot open epoll");
  interruption_ = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
  if (interruption_ < 0) {
    close(epoll_);
    throw_errno("twinrun: cannot open an eventfd");
  }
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

void Poller::dispatch() noexcept {}

}  // namespace twinrun::detail
