// Whatever loopback does, the simulation can do. Each generated sequence of calls is made on real sockets, and then a
// search looks for choices with which the simulation gives the same results.
#include <poll.h>
#include <sched.h>

#include <algorithm>
#include <cstdlib>
#include <set>
#include <sstream>

#include <twinrun/launch/execute.hpp>

#include "call_sequence.hpp"

namespace twinrun::test {
namespace {

/// No result depends on real time: a call is tried only once, or waits for what is sure to come.
class LoopbackAttempts final : public Attempts {
 public:
  LoopbackAttempts() {
    // See `settle`. The thread is this task's own.
    cpu_set_t cpus{};
    CPU_SET(sched_getcpu(), &cpus);
    EXPECT_EQ(sched_setaffinity(0, sizeof cpus, &cpus), 0);
  }

  IoResult<std::size_t> write(const net::Stream& stream, std::string_view text) override {
    return result_of(send(stream.native_handle(), text.data(), text.size(), MSG_NOSIGNAL));
  }

  IoResult<std::size_t> read(const net::Stream& stream, std::span<char> buffer, bool is_owed) override {
    if (is_owed) std::ignore = is_readable(stream, 1min);
    return result_of(recv(stream.native_handle(), buffer.data(), buffer.size(), 0));
  }

  bool may_have_input(const net::Socket& socket) override { return is_readable(socket, 0ms); }

  /// Loopback's packets wait in one queue for each CPU. So when a datagram has gone through it, all that was sent
  /// before has arrived. Further rounds let the answers arrive too.
  void settle() override {
    std::array<char, 1> byte{};
    for (int round = 0; round < 4; ++round) {
      must(marker_.send_to("x", marker_.local_address()));
      must(marker_.recv_from(byte));
    }
  }

 private:
  static bool is_readable(const net::Socket& socket, std::chrono::milliseconds within) {
    pollfd asked{socket.native_handle(), POLLIN, 0};
    return asked.fd < 0 || poll(&asked, 1, static_cast<int>(within.count())) == 1;
  }

  static IoResult<std::size_t> result_of(ssize_t returned) {
    if (returned >= 0) return returned;
    if (errno == EAGAIN || errno == EBADF) return std::unexpected(errno == EAGAIN ? Error::timed_out : Error::closed);
    return std::unexpected(std::error_code(errno, std::generic_category()));
  }

  UdpSocket marker_ = must(UdpSocket::bind("127.0.0.1", 0));
};

class SimulatedAttempts final : public Attempts {
 public:
  IoResult<std::size_t> write(const net::Stream& stream, std::string_view text) override {
    write_size = text.size();
    return timeout(patience(), [&] { return stream.write(text); });
  }
  IoResult<std::size_t> read(const net::Stream& stream, std::span<char> buffer, bool) override {
    return timeout(patience(), [&] { return stream.read(buffer); });
  }
  bool may_have_input(const net::Socket&) override { return true; }

  std::size_t write_size = 0;  ///< Of the latest write.
};

struct Transcript {
  std::vector<CallResult> results;
  std::vector<std::size_t> unread;
};

Transcript play_on_loopback(Protocol protocol, const std::vector<SocketCall>& calls) {
  return twinrun::run({.runtime = Runtime::p1}, [&] {
    LoopbackAttempts attempts;
    CallPlayer player(protocol, attempts);
    Transcript transcript;
    for (const SocketCall& call : calls) transcript.results.push_back(player.play(call));
    transcript.unread = player.unread();
    return transcript;
  });
}

/// Goes depth first through the network's choices. There are too many to try all, so the transcript says which come
/// first.
class Imitator final : public detail::Strategy {
 public:
  Imitator(Protocol protocol, const std::vector<SocketCall>& calls, const Transcript& wanted)
      : protocol_(protocol), calls_(calls), wanted_(wanted) {
    for (const CallResult& result : wanted.results) received_.insert(result.datagrams.begin(), result.datagrams.end());
  }

  /// Empty if some choices give the wanted results. Otherwise the calls, up to the first that none could imitate.
  std::string search() {
    for (int runs = 0; runs < 2000; ++runs) {
      depth_ = 0;
      const auto ending = launch::execute(Runtime::p2, {.seeded = {.strategy = this}}, [&] { play(); });
      if (ending.execution.outcome.verdict != Verdict::pass) return "the run failed: " + ending.execution.message;
      if (position_ == calls_.size()) return "";
      while (!untried_.empty() && (untried_.back().pop_back(), untried_.back().empty())) untried_.pop_back();
      if (untried_.empty()) break;
    }
    std::ostringstream text;
    for (std::size_t at = 0; at <= furthest_; ++at) text << calls_[at] << ": " << wanted_.results[at] << '\n';
    text << "but the simulation gave " << instead_;
    return text.str();
  }

  std::size_t pick(const detail::World&) override { return 0; }

  std::size_t choose(const detail::World&, const detail::Choice& choice) override {
    if (!player_) return 0;
    if (depth_ == untried_.size()) untried_.push_back(candidates(choice.options));
    return untried_[depth_++].back();
  }

 private:
  void play() {
    net::simulate({.short_transfers = false, .delay = 0ms});
    CallPlayer player(protocol_, attempts_);
    player_ = &player;
    for (position_ = 0; position_ < calls_.size(); ++position_) {
      const CallResult result = player.play(calls_[position_]);
      if (result == wanted_.results[position_]) continue;
      if (position_ >= furthest_) std::tie(furthest_, instead_) = std::tie(position_, result);
      break;
    }
    player_ = nullptr;
  }

  /// The likeliest is last.
  std::vector<std::size_t> candidates(std::size_t options) const {
    if (options == 2 || protocol_ != Protocol::tcp)
      return expects_overflow() ? std::vector<std::size_t>{0, 1} : std::vector<std::size_t>{1, 0};
    // This is how much a reset discards. That shows only if the rest was read, and is then what stayed unread.
    std::set<std::size_t> losses(wanted_.unread.begin(), wanted_.unread.end());
    losses.insert(0);
    return {losses.begin(), losses.lower_bound(options)};
  }

  bool expects_overflow() const {
    if (protocol_ == Protocol::udp) return !received_.contains(player_->datagrams_sent());
    return player_->bytes_so_far() + attempts_.write_size > wanted_.results[position_].bytes;
  }

  const Protocol protocol_;
  const std::vector<SocketCall>& calls_;
  const Transcript& wanted_;
  std::set<std::size_t> received_;

  std::vector<std::vector<std::size_t>> untried_;  ///< For each choice of the run. The last is being tried.
  std::size_t depth_ = 0;
  SimulatedAttempts attempts_;
  const CallPlayer* player_ = nullptr;
  std::size_t position_ = 0;
  std::size_t furthest_ = 0;
  CallResult instead_;
};

void expect_imitation(Protocol protocol, std::uint64_t sequences) {
  if (const char* more = std::getenv("TWINRUN_TEST_SEQUENCES")) sequences = std::stoull(more);
  for (std::uint64_t seed = 0; seed < sequences; ++seed) {
    const std::vector<SocketCall> calls = generate_calls(protocol, seed);
    const Transcript transcript = play_on_loopback(protocol, calls);
    const std::string difference = Imitator(protocol, calls, transcript).search();
    EXPECT_TRUE(difference.empty()) << "sequence " << seed << " on loopback:\n" << difference;
  }
}

TEST(WhatLoopbackDoes, TheSimulationCanDoOverTcp) { expect_imitation(Protocol::tcp, 300); }
TEST(WhatLoopbackDoes, TheSimulationCanDoOverUnixSockets) { expect_imitation(Protocol::unix_stream, 200); }
TEST(WhatLoopbackDoes, TheSimulationCanDoOverUdp) { expect_imitation(Protocol::udp, 60); }

}  // namespace
}  // namespace twinrun::test
