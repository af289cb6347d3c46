#include <poll.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <span>

#include <twinrun/backend/random.hpp>
#include <twinrun/core/waiting.hpp>
#include <twinrun/core/watch.hpp>
#include <twinrun/platform/poller.hpp>

#include "posix.hpp"

namespace twinrun::detail {

Poller::Poller(std::size_t sets) {
  sets_.reserve(sets);
  awaited_.reserve(sets + 1);
  const auto keep = [this](int descriptor, const char* refusal) {
    if (descriptor < 0) {
      const std::error_code error = last_error();
      close_all();
      throw std::system_error(error, refusal);
    }
    return awaited_.emplace_back(pollfd{.fd = descriptor, .events = POLLIN}).fd;
  };
  // The eventfd is kept out of the sets, so that a busy worker's `dispatch` cannot swallow an interruption.
  interruption_ = keep(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "twinrun: cannot open an eventfd");
  while (sets_.size() < sets) sets_.push_back(keep(epoll_create1(EPOLL_CLOEXEC), "twinrun: cannot open epoll"));
  static sync::Atomic<std::uint64_t> pollers_made = 0;
  serial_ = pollers_made.fetch_add(1) + 1;
}

Poller::~Poller() { close_all(); }

void Poller::close_all() noexcept {
  for (const pollfd& opened : awaited_) close(opened.fd);
}

void Poller::await(sync::Instant deadline) noexcept {
  const timespec left = to_timespec(std::max(deadline - sync::now(), sync::Instant::duration::zero()));
  const int ready =
      ppoll(awaited_.data(), awaited_.size(), deadline == sync::Instant::max() ? nullptr : &left, nullptr);
  eventfd_t count = 0;
  if (ready > 0 && awaited_.front().revents != 0) eventfd_read(interruption_, &count);
}

void Poller::interrupt() const noexcept { eventfd_write(interruption_, 1); }

void Poller::dispatch() noexcept {
  for (std::size_t set = 0; set < sets_.size(); ++set) dispatch(set);
}

bool Poller::dispatch(std::size_t set) noexcept {
  constexpr std::uint32_t broken = EPOLLHUP | EPOLLERR;
  constexpr std::uint32_t irregular = broken | EPOLLRDHUP | EPOLLPRI;
  std::array<epoll_event, 128> events;
  const int count = epoll_wait(sets_[set], events.data(), events.size(), 0);
  WaitQueue served;
  for (const epoll_event& event : std::span(events).first(std::max(count, 0))) {
    Watch& watch = *static_cast<Watch*>(event.data.ptr);
    if ((event.events & irregular) != 0) watch.irregular.store(true);
    if ((event.events & (EPOLLIN | irregular)) != 0) watch.count_edge(Direction::in, served);
    if ((event.events & (EPOLLOUT | broken)) != 0) watch.count_edge(Direction::out, served);
  }
  const bool wakes = !served.empty();
  while (const Waiter* waiter = served.pop_front()) wake_as_expected(*waiter->task);
  return wakes;
}

bool Poller::has(const Watch& watch) const noexcept { return watch.poller.load() == serial_; }

std::error_code Poller::add(int descriptor, Watch& watch, std::optional<std::uint64_t> flow) noexcept {
  // A reader and a writer may both come here. If that puts the descriptor into two sets, some edges come twice.
  const int set = sets_[(flow ? scramble(*flow) : next_set_.fetch_add(1)) % sets_.size()];
  epoll_event wanted{.events = EPOLLIN | EPOLLOUT | EPOLLRDHUP | EPOLLPRI | EPOLLET, .data = {.ptr = &watch}};
  if (epoll_ctl(set, EPOLL_CTL_ADD, descriptor, &wanted) < 0) {
    // The entry may also be another watch's: epoll remembers a closed number for as long as its file is open under a
    // second one, which may since have been copied to the first.
    if (last_error().value() != EEXIST || epoll_ctl(set, EPOLL_CTL_MOD, descriptor, &wanted) < 0) return last_error();
  }
  watch.poller.store(serial_);
  return {};
}

void Poller::remove(int descriptor) const noexcept {
  for (const int set : sets_) epoll_ctl(set, EPOLL_CTL_DEL, descriptor, nullptr);
}

}  // namespace twinrun::detail
