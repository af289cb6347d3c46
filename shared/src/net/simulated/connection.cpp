// A connection that ends as one of Linux does:
//
//    the peer closes, having read all     reads give 0; on TCP one more write succeeds; then EPIPE
//    the peer closes with unread data     what it had sent can be read; one call gives ECONNRESET; then 0 and EPIPE
#include "connection.hpp"

#include <algorithm>
#include <array>
#include <deque>

namespace twinrun::detail::io {
namespace {

struct ConnectionEnd {
  std::deque<std::byte> unread;
  bool closed = false;
  bool finished_writing = false;
  bool reset_unreported = false;
  Arrivals readers;
  WaitQueue writers;

  void interrupt() noexcept {
    readers.interrupt();
    wake_waiters(writers);
  }
};

struct Connection : Object {
  Connection(Transport over, const Chance& conditions, Location made)
      : Object("connection", made), is_tcp(over == Transport::tcp), chance(conditions) {}

  void perhaps_reset() {
    if (!is_tcp || broken || !chance.resets()) return;
    broken = true;
    for (ConnectionEnd& end : ends) {
      end.unread.clear();
      end.reset_unreported = true;
      end.interrupt();
    }
  }

  const bool is_tcp;
  Chance chance;
  bool broken = false;
  std::array<ConnectionEnd, 2> ends;
};

class SimulatedStream final : public SimulatedSocket<StreamSocket> {
 public:
  SimulatedStream(const std::weak_ptr<SimulatedNetwork>& network, std::shared_ptr<Connection> shared, std::size_t side)
      : SimulatedSocket(network),
        connection_(std::move(shared)),
        own_(connection_->ends[side]),
        other_(connection_->ends[1 - side]) {}

  const Object* identity() const override { return connection_.get(); }
  bool is_closed() const override { return own_.closed; }
  void close() noexcept override { end(!own_.unread.empty()); }

  void end(bool abruptly) noexcept {
    if (std::exchange(own_.closed, true)) return;
    touch(*connection_);
    if (abruptly && !std::exchange(connection_->broken, true)) {
      other_.reset_unreported = !(connection_->is_tcp && own_.finished_writing);
    }
    own_.finished_writing = true;
    own_.unread.clear();
    own_.interrupt();
    other_.readers.announce(false);
    wake_waiters(other_.writers);
  }

  IoResult<std::size_t> read(IoCall& call, std::span<std::byte> buffer, ReadGoal goal) override {
    connection_->perhaps_reset();
    const auto ready = [&] {
      return !own_.unread.empty() || own_.closed || other_.finished_writing || connection_->broken;
    };
    if (!own_.readers.await(call, connection_->chance, ready)) return fail(Error::cancelled);
    if (own_.closed) return fail(Error::closed);
    if (own_.unread.empty() && std::exchange(own_.reset_unreported, false)) return fail(std::errc::connection_reset);

    const std::size_t possible = std::min(buffer.size(), own_.unread.size());
    const std::size_t count = goal == ReadGoal::all ? possible : connection_->chance.cut(possible);
    std::copy_n(own_.unread.begin(), count, buffer.begin());
    own_.unread.erase(own_.unread.begin(), own_.unread.begin() + static_cast<std::ptrdiff_t>(count));
    wake_waiters(other_.writers);
    return count;
  }

  IoResult<std::size_t> write(IoCall& call, std::span<const std::byte> data) override {
    connection_->perhaps_reset();
    const Chance& chance = connection_->chance;
    while (other_.unread.size() == chance.buffer_size && !own_.finished_writing && !connection_->broken) {
      if (!call.wait(own_.writers)) return fail(Error::cancelled);
    }
    if (own_.closed) return fail(Error::closed);
    if (connection_->is_tcp && std::exchange(own_.reset_unreported, false)) return fail(std::errc::connection_reset);
    if (own_.finished_writing || connection_->broken || (other_.closed && !connection_->is_tcp)) {
      return fail(std::errc::broken_pipe);
    }

    const std::size_t possible = std::min(data.size(), chance.buffer_size - other_.unread.size());
    if (other_.closed) {
      connection_->broken = true;
      return possible;
    }
    const auto taken = data.first(chance.cut(possible));
    other_.readers.announce(other_.unread.empty());
    other_.unread.insert(other_.unread.end(), taken.begin(), taken.end());
    return taken.size();
  }

  IoResult<> shutdown_write() override {
    if (connection_->is_tcp && connection_->broken) return fail(std::errc::not_connected);
    own_.finished_writing = true;
    other_.readers.announce(false);
    wake_waiters(own_.writers);
    return {};
  }

 private:
  std::shared_ptr<Connection> connection_;
  ConnectionEnd& own_;
  ConnectionEnd& other_;
};

}  // namespace

StreamPair simulate_connection(const std::weak_ptr<SimulatedNetwork>& network, Transport transport,
                               const Chance& chance, Location made) {
  const auto connection = std::make_shared<Connection>(transport, chance, made);
  return {std::make_shared<SimulatedStream>(network, connection, 0),
          std::make_shared<SimulatedStream>(network, connection, 1)};
}

void abort_connection(StreamSocket& end) noexcept { static_cast<SimulatedStream&>(end).end(true); }

}  // namespace twinrun::detail::io
