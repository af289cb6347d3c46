#include "open_file.hpp"

#include <unistd.h>

#include <twinrun/platform/poller.hpp>

namespace twinrun::detail::io {
namespace {

IoResult<Poller*> poller_for(IoCall& call) try {
  return &call.task.backend->poller();
} catch (const std::system_error& refusal) {
  return Failed(refusal.code());
}

}  // namespace

IoResult<> prepare_poller(IoCall& call) {
  const IoResult<Poller*> poller = poller_for(call);
  return poller ? IoResult<>() : Failed(poller.error());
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

IoResult<> OpenFile::join_poller(IoCall& call) {
  const IoResult<Poller*> poller = poller_for(call);
  if (!poller) return Failed(poller.error());
  // If a close comes after this, its edge comes after those that the caller has seen.
  if ((*poller)->has(*watch_)) return is_closed() ? fail(Error::closed) : IoResult<>();
  return without_count(use([&](int number) -> IoResult<std::size_t> {
    const std::error_code error = (*poller)->add(number, *watch_, flow_);
    return error ? Failed(error) : IoResult<std::size_t>(0);
  }));
}

IoResult<> OpenFile::await_edge(IoCall& call, Watch::Lane& lane, std::uint64_t seen) {
  if (const IoResult<> joined = join_poller(call); !joined) return joined;
  std::unique_lock held(watch_->lock);
  if (lane.edges.load() != seen || call.wait_outside(lane.waiters, held)) return {};
  return fail(Error::cancelled);
}

}  // namespace twinrun::detail::io
