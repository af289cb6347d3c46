#include "open_file.hpp"

#include <unistd.h>

#include <twinrun/platform/poller.hpp>

namespace twinrun::detail::io {

IoResult<> prepare_poller(IoCall& call) {
  try {
    call.task.backend->poller();
    return {};
  } catch (const std::system_error& refusal) {
    return Failed(refusal.code());
  }
}

bool OpenFile::close() noexcept {
  if ((uses_.fetch_or(closed) & closed) != 0) return false;
  for (sync::Backoff backoff; uses_.load() != closed;) backoff.pause();
  // Linux frees the number whatever this returns, so EINTR must not be retried.
  ::close(number_);
  WaitQueue served;
  watch_->count_edge(Direction::in, served);
  watch_->count_edge(Direction::out, served);
  wake_all(served);
  return true;
}

IoResult<> OpenFile::await_edge(IoCall& call, Watch::Lane& lane, std::uint64_t seen) {
  if (const IoResult<> prepared = prepare_poller(call); !prepared) return prepared;
  // If a close comes after this, its edge comes after `seen`.
  const auto added = use([&](int number) -> IoResult<std::size_t> {
    const std::error_code error = call.task.backend->poller().add(number, *watch_);
    return error ? Failed(error) : IoResult<std::size_t>(0);
  });
  if (!added) return Failed(added.error());
  std::unique_lock held(watch_->lock);
  if (lane.edges.load() != seen || call.wait_outside(lane.waiters, held)) return {};
  return fail(Error::cancelled);
}

}  // namespace twinrun::detail::io
