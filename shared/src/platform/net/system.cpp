#include "system.hpp"

#include <fcntl.h>
#include <poll.h>

#include <cstring>

#include <twinrun/platform/poller.hpp>

#include "open_file.hpp"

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

}  // namespace

const char* error_name(int error) { return strerrorname_np(error); }

IoResult<bool> is_ready(int descriptor, Direction direction, std::chrono::milliseconds patience) {
  const IoResult<std::size_t> ready = probe(descriptor, direction, patience);
  if (!ready && !would_block(ready)) return Failed(ready.error());
  return ready.has_value();
}

// Epoll takes each number once, so each waiter brings a copy. That also keeps the number from being reused.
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

}  // namespace twinrun::detail::io
