#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>

#include <twinrun/detail/unwatched.hpp>
#include <twinrun/detail/value_text.hpp>
#include <twinrun/error.hpp>
#include <twinrun/location.hpp>

namespace twinrun::detail {

/// What a channel needs to know of its element type. A sender offers a `T`, and a receiver an empty std::optional<T>.
struct ElementType {
  std::size_t size;
  std::size_t alignment;
  void (*move_to_cell)(void* cell, void* value) noexcept;
  void (*move_to_receiver)(void* receiver, void* value) noexcept;
  void (*destroy)(void* value) noexcept;  ///< Null if there is nothing to do.
  std::string (*offered_text)(const void* value);
  std::string (*received_text)(const void* receiver);
};

template <class T>
inline constexpr ElementType element_type = {
    sizeof(T),
    alignof(T),
    [](void* cell, void* value) noexcept {
      const Unwatched in_transit;
      std::construct_at(static_cast<T*>(cell), std::move(*static_cast<T*>(value)));
    },
    [](void* receiver, void* value) noexcept {
      const Unwatched in_transit;
      static_cast<std::optional<T>*>(receiver)->emplace(std::move(*static_cast<T*>(value)));
    },
    std::is_trivially_destructible_v<T> ? nullptr
                                        : +[](void* value) noexcept { const Unwatched in_transit; std::destroy_at(static_cast<T*>(value)); },
    [](const void* value) { const Unwatched in_transit; return value_text(*static_cast<const T*>(value)); },
    [](const void* receiver) { const Unwatched in_transit; return value_text(**static_cast<const std::optional<T>*>(receiver)); },
};

class Channel;
enum class Side : unsigned char { sender, receiver };
enum class WaitPolicy : unsigned char {
  try_once,
  wait,
  insist,  ///< Wait, whatever is cancelled or unwound.
};

/// A counted end of a channel of any type. The last end of either side closes the channel.
class ChannelEnd {
 public:
  static std::pair<ChannelEnd, ChannelEnd> open(const ElementType& type, std::size_t capacity, Location where);

  ChannelEnd() = default;
  ChannelEnd(const ChannelEnd& other) noexcept;
  ChannelEnd(ChannelEnd&& other) noexcept : channel_(std::exchange(other.channel_, nullptr)), side_(other.side_) {}
  ChannelEnd& operator=(ChannelEnd other) noexcept {
    std::swap(channel_, other.channel_);
    std::swap(side_, other.side_);
    return *this;
  }
  ~ChannelEnd() {
    if (channel_) drop();
  }

  Result<> send(void* value, WaitPolicy policy, Location where) const {
    return result_of(transfer<Side::sender>(value, policy, where));
  }
  Result<> receive(void* receiver, WaitPolicy policy, Location where) const {
    return result_of(transfer<Side::receiver>(receiver, policy, where));
  }
  /// Panics if this end was moved from.
  Channel& channel() const {
    if (!channel_) [[unlikely]]
      throw_empty();
    return *channel_;
  }
  void close(Location where) const;
  void set_name(std::string_view name) const;

 private:
  ChannelEnd(Channel& channel, Side side) : channel_(&channel), side_(side) {}
  [[noreturn]] static void throw_empty();
  void drop() noexcept;
  /// Gives `Error()` for success. A Result would be put together in memory, which stalls the caller's read of it.
  template <Side side>
  Error transfer(void* slot, WaitPolicy policy, Location where) const;
  static Result<> result_of(Error error) { return error == Error() ? Result<>() : std::unexpected(error); }

  Channel* channel_ = nullptr;
  Side side_ = Side::sender;
};

}  // namespace twinrun::detail
