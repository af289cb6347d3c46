#include <fcntl.h>
#include <poll.h>

#include <algorithm>

#include <twinrun/net/descriptor.hpp>
#include <twinrun/seeded/controller.hpp>

#include "../platform/net/open_file.hpp"

namespace twinrun::detail::io {
namespace {

/// Gives EAGAIN if the descriptor is not ready within `patience`.
IoResult<std::size_t> probe(int descriptor, Direction direction, std::chrono::milliseconds patience = {}) {
  pollfd asked{.fd = descriptor, .events = static_cast<short>(direction == Direction::in ? POLLIN : POLLOUT)};
  const int ready = poll(&asked, 1, static_cast<int>(patience.count()));
  if (descriptor < 0 || (asked.revents & POLLNVAL) != 0) return fail(std::errc::bad_file_descriptor);
  if (ready == 0 || (ready < 0 && last_error().value() == EINTR)) return fail(std::errc::operation_would_block);
  return checked(ready);
}

/// Epoll takes each number once, so each waiter brings a copy. That also keeps the number from being reused.
IoResult<> wait_through_poller(IoCall& call, int descriptor, Direction direction) {
  if (const auto ready = probe(descriptor, direction); !would_block(ready)) return without_count(ready);
  if (const IoResult<> prepared = prepare_poller(call); !prepared) return prepared;
  const auto copy = checked(fcntl(descriptor, F_DUPFD_CLOEXEC, 0));
  if (!copy) return Failed(copy.error());
  OpenFile file(static_cast<int>(*copy));
  const auto ready = file.retry(call, direction, [&](int own) { return probe(own, direction); });
  call.task.backend->poller().remove(file.number());
  return without_count(ready);
}

/// A seeded run looks again and again, so one whose own tasks make the descriptor ready stays repeatable. Each pause
/// passes in real time too, or the virtual clock would give the outside world no chance against a timeout.
IoResult<> wait_by_looking(IoCall& call, int descriptor, Direction direction) {
  using namespace std::chrono_literals;
  for (auto pause = 0ms;;) {
    call.task.controller->touch_everything();
    if (const auto ready = probe(descriptor, direction, pause); !would_block(ready)) return without_count(ready);
    pause = std::clamp(2 * pause, 1ms, 16ms);
    if (!call.sleep(pause)) return fail(Error::cancelled);
  }
}

IoResult<> wait_for_descriptor(int descriptor, Direction direction, Location where) {
  return operate(direction == Direction::in ? Op::read : Op::write, nullptr, where, [&](IoCall& call) {
    return (call.task.controller ? wait_by_looking : wait_through_poller)(call, descriptor, direction);
  });
}

}  // namespace
}  // namespace twinrun::detail::io

namespace twinrun::net {

IoResult<> wait_readable(int descriptor, Location where) {
  return detail::io::wait_for_descriptor(descriptor, detail::Direction::in, where);
}

IoResult<> wait_writable(int descriptor, Location where) {
  return detail::io::wait_for_descriptor(descriptor, detail::Direction::out, where);
}

}  // namespace twinrun::net
