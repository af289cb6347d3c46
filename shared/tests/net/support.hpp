#pragma once

#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <expected>
#include <string>
#include <system_error>
#include <utility>

#include <twinrun/net.hpp>

#include "support/every_runtime.hpp"

namespace twinrun::test {

using net::Address;
using net::TcpListener;
using net::TcpStream;
using net::UdpSocket;
using net::UnixListener;
using net::UnixStream;

/// The value of a call that must succeed.
template <class T, class E>
T must(std::expected<T, E> result, Location where = {}) {
  if (!result) throw std::system_error(result.error(), std::string(where.file) + ':' + std::to_string(where.line));
  if constexpr (!std::is_void_v<T>) return std::move(*result);
}

template <class T, class E>
std::error_code code_of(const std::expected<T, E>& result) {
  return result ? std::error_code() : std::error_code(result.error());
}

struct Ends {
  TcpStream client;
  TcpStream server;
};

inline Ends connected(std::string_view host = "127.0.0.1") {
  const TcpListener listener = must(TcpListener::bind(host, 0));
  TcpStream client = must(TcpStream::connect(host, listener.port()));
  return {std::move(client), must(listener.accept())};
}

inline std::string read_to_end(const net::Stream& stream) {
  std::string all;
  std::string piece(std::size_t{16} << 10, '\0');
  while (const std::size_t count = must(stream.read(piece))) all.append(piece, 0, count);
  return all;
}

inline std::string read_text(const net::Stream& stream, std::size_t length) {
  std::string text(length, '\0');
  must(stream.read_exact(text));
  return text;
}

inline IoResult<std::size_t> read_a_byte(const net::Stream& stream) {
  std::array<char, 1> byte{};
  return stream.read(byte);
}

inline void echo_until_end(const net::Stream& stream) {
  std::array<char, 4096> buffer{};
  while (const std::size_t count = must(stream.read(buffer))) must(stream.write_all({buffer.data(), count}));
}

/// Text in which a lost, doubled or misplaced piece shows.
inline std::string numbered_text(std::size_t length) {
  std::string text;
  for (std::size_t number = 0; text.size() < length; ++number) text += std::to_string(number) + ' ';
  text.resize(length);
  return text;
}

/// More than any socket's buffers hold.
inline std::string flood() { return std::string(std::size_t{48} << 20, 'x'); }

/// Makes it likely that the other tasks are blocked. The tests hold whether or not they are.
inline void let_others_block() { must(sleep(5ms)); }

/// Many containers have none.
inline bool has_ipv6() {
  return twinrun::run({.runtime = Runtime::p1}, [] { return TcpListener::bind("::1", 0).has_value(); });
}

}  // namespace twinrun::test
