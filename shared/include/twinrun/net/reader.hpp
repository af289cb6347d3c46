#pragma once

#include <cstddef>
#include <string>

#include <twinrun/net/stream.hpp>

namespace twinrun::net {

/// Reads a stream in lines and pieces. A call that fails takes nothing, so it can be repeated after a timeout. If the
/// stream ends first, the error is `closed`, and `buffered` has what was left over.
class Reader {
 public:
  /// `stream` must outlive it.
  explicit Reader(const Stream& stream) : stream_(&stream) {}
  explicit Reader(const Stream&&) = delete;

  /// The next line, without its LF or CRLF. If that is longer than `limit`, the error is `std::errc::message_size`.
  [[nodiscard]] IoResult<std::string> read_line(std::size_t limit = std::size_t{64} << 10, Location where = {});
  /// The next `count` bytes.
  [[nodiscard]] IoResult<std::string> read_exact(std::size_t count, Location where = {});

  /// What has been read from the stream and not yet given out.
  std::string_view buffered() const { return std::string_view(buffer_).substr(0, end_).substr(start_); }

 private:
  IoResult<> fill(Location where);
  IoResult<std::string> take(std::size_t length, std::size_t skipped, bool checked, Location where);

  const Stream* stream_;
  std::string buffer_;
  std::size_t start_ = 0;
  std::size_t end_ = 0;  ///< The rest of `buffer_` is room for the next read.
};

}  // namespace twinrun::net

template <>
struct twinrun::NeverSend<twinrun::net::Reader> : std::true_type {};
