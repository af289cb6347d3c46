// Generated sequences of socket calls, and a player that makes them on either network and writes down their results.
#pragma once

#include <cstdint>
#include <ostream>
#include <span>
#include <vector>

#include <twinrun/backend/random.hpp>

#include "support.hpp"

namespace twinrun::test {

enum class Protocol : std::uint8_t { tcp, unix_stream, udp };

/// Sockets 0 and 1 are the client and the server of the first connection, 2 and 3 those of the second, and so on.
inline constexpr std::size_t socket_count = 6;

struct SocketCall {
  enum class Kind : std::uint8_t { write, read, shutdown, close, connect, accept, close_listener };
  Kind kind;
  std::size_t socket = 0;
  std::size_t size = 0;
  std::size_t times = 1;  ///< It is repeated until it fails, would wait, or meets the end of the stream.
};

struct CallResult {
  std::size_t bytes = 0;
  std::error_code error{};               ///< `timed_out` if it would wait, and `closed` at the end of the stream.
  std::vector<std::size_t> datagrams{};  ///< The number of each that was read, from 0 in the order of sending.

  bool operator==(const CallResult&) const = default;
};

inline std::ostream& operator<<(std::ostream& out, const SocketCall& call) {
  constexpr std::array names{"write", "read", "shutdown", "close", "connect", "accept", "close_listener"};
  return out << names.at(std::to_underlying(call.kind)) << " socket " << call.socket << ", " << call.times << " x "
             << call.size;
}

inline std::ostream& operator<<(std::ostream& out, const CallResult& result) {
  return out << result.bytes << " bytes, " << result.error.message();
}

inline std::vector<SocketCall> generate_calls(Protocol protocol, std::uint64_t seed) {
  using enum SocketCall::Kind;
  detail::Random random(seed);
  const auto one_of = [&]<class T>(std::initializer_list<T> options) {
    return options.begin()[random.below(options.size())];
  };
  std::vector<SocketCall> calls;
  if (protocol != Protocol::udp) calls.push_back({connect});
  if (protocol != Protocol::udp && random.below(4) != 0) calls.push_back({accept});
  for (std::size_t left = 4 + random.below(14); left > 0; --left) {
    SocketCall call{one_of({write, write, write, write, read, read, read, shutdown, shutdown, close})};
    if (random.below(8) == 0) call.kind = one_of({connect, accept, accept, close_listener});
    if (protocol == Protocol::udp && call.kind != read && call.kind != close) call.kind = one_of({write, read});
    call.socket = random.below(random.below(8) == 0 ? socket_count : 2);
    if (call.kind == write || call.kind == read) {
      call.size = 1 + random.below(one_of({1, 20, 700, 5000, 60'000, protocol == Protocol::udp ? 200 : 250'000}));
      call.times = one_of({1, 1, 2, 12, 300});
    }
    calls.push_back(call);
  }
  // What is left in the sockets shows what was lost.
  for (std::size_t socket = 0; socket < socket_count; ++socket) calls.push_back({read, socket, 65'536, 2000});
  return calls;
}

/// The calls that could wait, made so that they give `timed_out` instead.
class Attempts {
 public:
  virtual ~Attempts() = default;

  virtual IoResult<std::size_t> write(const net::Stream& stream, std::string_view text) = 0;
  /// `is_owed`: the peer has written or ended, so something must come.
  virtual IoResult<std::size_t> read(const net::Stream& stream, std::span<char> buffer, bool is_owed) = 0;
  /// False if an `accept` or a `recv_from` would wait.
  virtual bool may_have_input(const net::Socket& socket) = 0;
  /// Long enough for a call that need not wait.
  virtual std::chrono::seconds patience() const { return 10min; }
  /// Comes after each call.
  virtual void settle() {}
};

class CallPlayer {
 public:
  CallPlayer(Protocol protocol, Attempts& attempts) : protocol_(protocol), attempts_(attempts) {
    if (protocol == Protocol::tcp) tcp_listener_ = must(TcpListener::bind("127.0.0.1", 0));
    if (protocol == Protocol::unix_stream) unix_listener_ = must(UnixListener::bind(path_));
    if (protocol != Protocol::udp) return;
    for (End& end : ends_) end.udp = must(UdpSocket::bind("127.0.0.1", 0));
  }

  CallResult play(const SocketCall& call) {
    result_ = {};
    for (std::size_t time = 0; time < call.times && !result_.error; ++time) result_.error = make(call);
    attempts_.settle();
    return result_;
  }

  /// Of the call under way.
  std::size_t bytes_so_far() const { return result_.bytes; }
  std::size_t datagrams_sent() const { return datagrams_sent_; }
  /// What was written to each socket and never read.
  std::vector<std::size_t> unread() const {
    std::vector<std::size_t> counts;
    for (const End& end : ends_) counts.push_back(end.written_to - end.read);
    return counts;
  }

 private:
  struct End {
    net::Stream stream;
    UdpSocket udp;
    std::size_t written_to = 0;
    std::size_t read = 0;
    bool finished = false;
  };

  std::error_code make(const SocketCall& call) {
    End& own = ends_.at(call.socket);
    End& peer = ends_.at(call.socket ^ 1);
    const bool is_open = call.socket / 2 < (call.socket % 2 == 0 ? clients_ : servers_);
    switch (call.kind) {
      using enum SocketCall::Kind;
      case write:
        return protocol_ == Protocol::udp ? send(own, peer, call.size) : write_fully(own, peer, call.size);
      case read:
        return protocol_ == Protocol::udp ? receive(own) : read_fully(own, peer, call.size);
      case shutdown:
        own.finished |= is_open;
        return code_of(own.stream.shutdown_write());
      case close:
        own.finished |= is_open || protocol_ == Protocol::udp;
        own.stream.close();
        own.udp.close();
        return {};
      case connect:
        return connect_next();
      case accept:
        return protocol_ == Protocol::tcp ? accept_next(tcp_listener_) : accept_next(unix_listener_);
      case close_listener:
        listening_ = false;
        tcp_listener_.close();
        unix_listener_.close();
        for (std::size_t waiting = servers_; waiting < clients_; ++waiting) ends_.at(2 * waiting + 1).finished = true;
        return {};
    }
    std::unreachable();
  }

  std::error_code connect_next() {
    // Another process may have taken a port that was given up, so nothing is ever sent to one.
    if (2 * clients_ == socket_count || (protocol_ == Protocol::tcp && !listening_)) return {};
    net::Stream& stream = ends_.at(2 * clients_).stream;
    return protocol_ == Protocol::tcp ? keep(TcpStream::connect(tcp_listener_.local_address()), stream, clients_)
                                      : keep(UnixStream::connect(path_), stream, clients_);
  }

  template <class Listener>
  std::error_code accept_next(const Listener& listener) {
    if (2 * servers_ == socket_count) return {};
    if (!attempts_.may_have_input(listener)) return Error::timed_out;
    return keep(timeout(attempts_.patience(), [&] { return listener.accept(); }), ends_.at(2 * servers_ + 1).stream,
                servers_);
  }

  template <class S>
  static std::error_code keep(IoResult<S> opened, net::Stream& stream, std::size_t& count) {
    if (!opened) return opened.error();
    stream = std::move(*opened);
    ++count;
    return {};
  }

  std::error_code write_fully(const End& own, End& peer, std::size_t size) {
    // Loopback's TCP holds megabytes, and the simulation only `buffer_size`.
    if (peer.written_to - peer.read + size > net::Conditions().buffer_size) return {};
    for (std::string_view rest = text_at(peer.written_to, size); !rest.empty();) {
      const IoResult<std::size_t> count = attempts_.write(own.stream, rest);
      if (!count) return count.error();
      rest.remove_prefix(*count);
      peer.written_to += *count;
      result_.bytes += *count;
      // The result of the next write depends on whether this one has been answered with a reset.
      if (peer.finished) attempts_.settle();
    }
    return {};
  }

  std::error_code read_fully(End& own, const End& peer, std::size_t size) {
    for (std::size_t left = size; left > 0;) {
      const bool is_owed = own.read < own.written_to || peer.finished;
      const IoResult<std::size_t> count = attempts_.read(own.stream, std::span(buffer_).first(left), is_owed);
      if (!count || *count == 0) return count ? Error::closed : count.error();
      EXPECT_TRUE(std::string_view(buffer_).substr(0, *count) == text_at(own.read, *count));
      left -= *count;
      own.read += *count;
      result_.bytes += *count;
    }
    return {};
  }

  std::error_code send(const End& own, const End& peer, std::size_t size) {
    if (peer.finished) return {};  // see `connect_next`
    std::string datagram = std::to_string(datagrams_sent_);
    datagram.resize(std::max(size, datagram.size()), ' ');
    const std::error_code error = code_of(own.udp.send_to(datagram, peer.udp.local_address()));
    ++datagrams_sent_;
    return error;
  }

  std::error_code receive(const End& own) {
    if (!attempts_.may_have_input(own.udp)) return Error::timed_out;
    const auto got = timeout(attempts_.patience(), [&] { return own.udp.recv_from(buffer_); });
    if (!got) return got.error();
    result_.bytes += got->size;
    result_.datagrams.push_back(std::stoul(buffer_.substr(0, std::min<std::size_t>(got->size, 10))));
    return {};
  }

  /// A piece of an endless text.
  static std::string_view text_at(std::size_t offset, std::size_t size) {
    static const std::string period = numbered_text(net::Conditions().buffer_size);
    static const std::string twice = period + period;
    return std::string_view(twice).substr(offset % period.size(), size);
  }

  const Protocol protocol_;
  Attempts& attempts_;
  const std::string path_ = "@twinrun-calls-" + std::to_string(getpid());
  TcpListener tcp_listener_;
  UnixListener unix_listener_;
  bool listening_ = true;
  std::array<End, socket_count> ends_;
  std::size_t clients_ = 0;
  std::size_t servers_ = 0;
  std::size_t datagrams_sent_ = 0;
  std::string buffer_ = std::string(net::Conditions().buffer_size, '\0');
  CallResult result_;
};

}  // namespace twinrun::test
