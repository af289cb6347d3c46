#include <algorithm>

#include <twinrun/cancellation.hpp>
#include <twinrun/net/reader.hpp>

#include "io_call.hpp"

namespace twinrun::net {

[[gnu::flatten]] IoResult<std::string> Reader::read_line(std::size_t limit, Location where) {
  std::size_t searched = 0;
  for (bool has_read = false;; has_read = true) {
    const std::size_t end = buffered().find('\n', searched);
    std::string_view line = buffered().substr(0, end);
    if (line.ends_with('\r')) line.remove_suffix(1);
    if (line.size() > limit) return detail::io::fail(std::errc::message_size);
    if (end != std::string_view::npos) return take(line.size(), end + 1 - line.size(), has_read, where);
    searched = buffered().size();
    if (const IoResult<> filled = fill(where); !filled) return std::unexpected(filled.error());
  }
}

IoResult<std::string> Reader::read_exact(std::size_t count, Location where) {
  const bool reads = buffered().size() < count;
  while (buffered().size() < count) {
    if (const IoResult<> filled = fill(where); !filled) return std::unexpected(filled.error());
  }
  return take(count, 0, reads, where);
}

[[gnu::noinline]] IoResult<> Reader::fill(Location where) {
  // An idle connection keeps its buffer, so that starts small and grows only with what really comes.
  constexpr std::size_t least_room = 1024;
  constexpr std::size_t most_room = std::size_t{64} << 10;
  const std::size_t room = std::clamp(2 * end_, least_room, most_room);
  const std::string_view kept = buffered();
  if (std::exchange(start_, 0) != 0) std::ranges::copy(kept, buffer_.begin());
  end_ = kept.size();
  if (buffer_.size() < end_ + room) buffer_.resize(end_ + room);
  const IoResult<std::size_t> count = stream_->read(std::span(buffer_).subspan(end_, room), where);
  end_ += count.value_or(0);
  if (!count) return std::unexpected(count.error());
  return *count == 0 ? detail::io::fail(Error::closed) : IoResult<>();
}

/// A call that needed no read checks here, so that whether it is a cancellation point does not depend on the network.
IoResult<std::string> Reader::take(std::size_t length, std::size_t skipped, bool checked, Location where) {
  if (!checked && cancelled(where)) return detail::io::fail(Error::cancelled);
  IoResult<std::string> taken(std::in_place, buffered().data(), length);
  start_ += length + skipped;
  return taken;
}

}  // namespace twinrun::net
