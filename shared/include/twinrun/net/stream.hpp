#pragma once

#include <cstddef>
#include <expected>
#include <span>
#include <string_view>
#include <system_error>

#include <twinrun/net/socket.hpp>

namespace twinrun::net {

/// Why a transfer stopped short, and how far it had got.
struct TransferError : std::error_code {
  TransferError(std::error_code code, std::size_t count) : std::error_code(code), transferred(count) {}
  TransferError(Error error) : std::error_code(error) {}
  /// Keeps the count, as `timeout` needs when it turns `cancelled` into `timed_out`.
  TransferError& operator=(Error error) {
    std::error_code::operator=(error);
    return *this;
  }

  std::size_t transferred = 0;
};

/// It converts to an `IoResult<>`.
using TransferResult = std::expected<void, TransferError>;

/// One end of a connection. It carries bytes, and keeps no boundaries between writes.
class Stream : public Socket {
 public:
  using Socket::Socket;

  /// Waits for at least one byte. Gives 0 at the end of the stream, and for an empty buffer.
  [[nodiscard]] IoResult<std::size_t> read(std::span<std::byte> buffer, Location where = {}) const;
  /// Waits until at least one byte is taken.
  [[nodiscard]] IoResult<std::size_t> write(std::span<const std::byte> data, Location where = {}) const;
  /// Fills the buffer. If the stream ends first, the error is `closed`.
  [[nodiscard]] TransferResult read_exact(std::span<std::byte> buffer, Location where = {}) const;
  [[nodiscard]] TransferResult write_all(std::span<const std::byte> data, Location where = {}) const;

  [[nodiscard]] IoResult<std::size_t> read(std::span<char> buffer, Location where = {}) const {
    return read(std::as_writable_bytes(buffer), where);
  }
  [[nodiscard]] IoResult<std::size_t> write(std::string_view text, Location where = {}) const {
    return write(std::as_bytes(std::span(text)), where);
  }
  [[nodiscard]] TransferResult read_exact(std::span<char> buffer, Location where = {}) const {
    return read_exact(std::as_writable_bytes(buffer), where);
  }
  [[nodiscard]] TransferResult write_all(std::string_view text, Location where = {}) const {
    return write_all(std::as_bytes(std::span(text)), where);
  }

  /// The half-close: the peer reads to the end of the stream, and can still write.
  [[nodiscard]] IoResult<> shutdown_write(Location where = {}) const;
};

}  // namespace twinrun::net

template <>
struct twinrun::TrustedShared<twinrun::net::Stream> : std::true_type {};
