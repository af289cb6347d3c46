#pragma once

#include <sys/types.h>

#include <cstddef>
#include <cstdint>
#include <optional>

#include <twinrun/core/watch.hpp>

#include "../../net/io_call.hpp"
#include "../posix.hpp"

namespace twinrun::detail::io {

/// What a system call returned, or its error.
inline IoResult<std::size_t> checked(ssize_t returned) {
  if (returned < 0) return Failed(last_error());
  return static_cast<std::size_t>(returned);
}
inline bool would_block(const IoResult<std::size_t>& result) { return !result && result.error().value() == EAGAIN; }
inline IoResult<> without_count(const IoResult<std::size_t>& result) {
  return result ? IoResult<>() : Failed(result.error());
}

/// Makes the run's poller, which needs descriptors of its own. Done before one is opened, so that it can be waited for.
IoResult<> prepare_poller(IoCall& call);

/// Owns a descriptor that many tasks may use while one closes it. Only a system call that does not block counts as a
/// use, so `close` can wait those out, and the number is never reused under one.
class OpenFile {
 public:
  explicit OpenFile(int number) : number_(number) {}
  ~OpenFile() { close(); }
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;

  /// Returns whether this call closed it.
  bool close() noexcept;
  bool is_closed() const { return (uses_.load() & closed) != 0; }
  int number() const { return is_closed() ? -1 : number_; }
  /// Before its first wait. See `Poller::add`.
  void set_flow(std::uint64_t flow) { flow_ = flow; }

  /// Gives `system_call(number)`, or `closed`.
  template <class F>
  IoResult<std::size_t> use(F system_call) {
    IoResult<std::size_t> result =
        (uses_.fetch_add(one_use) & closed) == 0 ? system_call(number_) : fail(Error::closed);
    uses_.fetch_sub(one_use);
    return result;
  }

  /// `use`, with a wait after each EAGAIN. A count below `plenty` is taken to show that the next call would give one.
  template <class F>
  IoResult<std::size_t> retry(IoCall& call, Direction direction, F system_call, std::size_t plenty = 0) {
    Watch::Lane& lane = watch_->lane(direction);
    while (true) {
      const std::uint64_t seen = lane.edges.load();
      if (seen != lane.exhausted_at.load()) {
        const IoResult<std::size_t> result = use(system_call);
        if (!result && result.error() == std::error_code(EINTR, std::generic_category())) continue;
        if (would_block(result) || (result && *result > 0 && *result < plenty && !watch_->irregular.load())) {
          lane.exhausted_at.store(seen);
        }
        if (!would_block(result)) return result;
      }
      if (const IoResult<> waited = await_edge(call, lane, seen); !waited) return Failed(waited.error());
    }
  }

 private:
  static constexpr std::uint32_t closed = 1;
  static constexpr std::uint32_t one_use = 2;

  IoResult<> join_poller(IoCall& call);
  IoResult<> await_edge(IoCall& call, Watch::Lane& lane, std::uint64_t seen);

  const int number_;
  sync::Atomic<std::uint32_t> uses_ = 0;
  std::optional<std::uint64_t> flow_;
  const Watch::Lease watch_ = Watch::lease();
};

}  // namespace twinrun::detail::io
