#pragma once

#include <cstddef>
#include <optional>
#include <utility>

#include <twinrun/detail/channel_end.hpp>
#include <twinrun/error.hpp>
#include <twinrun/location.hpp>
#include <twinrun/send.hpp>

namespace twinrun {

namespace detail {
struct ChannelAccess {
  template <class End>
  static Channel& channel_of(const End& end) {
    return end.end_.channel();
  }
};
}  // namespace detail

/// The sending end of a channel. An rvalue is moved from only when the send succeeds.
template <class T>
class Sender {
 public:
  Sender() = default;
  explicit Sender(detail::ChannelEnd end) : end_(std::move(end)) {}

  /// Waits for room or a receiver. Fails with `closed` or `cancelled`.
  [[nodiscard]] Result<> send(T&& value, Location where = {}) const {
    return end_.send(std::addressof(value), detail::WaitPolicy::wait, where);
  }
  [[nodiscard]] Result<> send(const T& value, Location where = {}) const { return send(T(value), where); }

  /// Fails with `full` or `closed`.
  [[nodiscard]] Result<> try_send(T&& value, Location where = {}) const {
    return end_.send(std::addressof(value), detail::WaitPolicy::try_once, where);
  }
  [[nodiscard]] Result<> try_send(const T& value, Location where = {}) const { return try_send(T(value), where); }

  void close(Location where = {}) const { end_.close(where); }
  /// Names the channel, for both of its ends.
  void set_name(std::string_view name) const { end_.set_name(name); }

 private:
  friend detail::ChannelAccess;
  detail::ChannelEnd end_;
};

/// The receiving end of a channel. After a close it still gets what was buffered.
template <class T>
class Receiver {
 public:
  Receiver() = default;
  explicit Receiver(detail::ChannelEnd end) : end_(std::move(end)) {}

  /// Waits for a value. Fails with `closed` or `cancelled`.
  [[nodiscard]] Result<T> recv(Location where = {}) const { return receive(detail::WaitPolicy::wait, where); }
  /// Fails with `empty` or `closed`.
  [[nodiscard]] Result<T> try_recv(Location where = {}) const { return receive(detail::WaitPolicy::try_once, where); }

  void close(Location where = {}) const { end_.close(where); }
  /// Names the channel, for both of its ends.
  void set_name(std::string_view name) const { end_.set_name(name); }

 private:
  friend detail::ChannelAccess;

  Result<T> receive(detail::WaitPolicy policy, Location where) const {
    std::optional<T> value;
    const Result<> result = end_.receive(&value, policy, where);
    if (!result) return Result<T>(std::unexpect, result.error());
    return Result<T>(std::in_place, std::move(*value));
  }

  detail::ChannelEnd end_;
};

/// A queue between tasks that buffers up to `capacity` values; 0 makes each send meet a receive. Both ends can be
/// copied, and destroying the last sender or the last receiver closes the channel. Moving a `T` must not throw.
template <class T>
[[nodiscard]] std::pair<Sender<T>, Receiver<T>> channel(std::size_t capacity, Location where = {}) {
  static_assert(Send<T>,
                "E3020: a channel's element type must be Send: no raw pointer, mutable view or unguarded sharing");
  auto [sender, receiver] = detail::ChannelEnd::open(detail::element_type<T>, capacity, where);
  return {Sender<T>(std::move(sender)), Receiver<T>(std::move(receiver))};
}

}  // namespace twinrun
