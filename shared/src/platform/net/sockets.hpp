#pragma once

#include <sys/socket.h>

#include <filesystem>
#include <optional>
#include <string>
#include <utility>

#include "native_address.hpp"
#include "open_file.hpp"

namespace twinrun::detail::io {

inline constexpr int socket_flags = SOCK_NONBLOCK | SOCK_CLOEXEC;

template <class Kind>
class RealSocket : public Kind {
 public:
  RealSocket(int number, int family) : file(number), family_(family) {}

  void close() noexcept override { file.close(); }
  bool is_closed() const final { return file.is_closed(); }
  bool is_usable_by(const TaskRecord& task) const final { return !task.controller; }
  const Object* identity() const final { return named_.given_name ? &named_ : nullptr; }
  void set_name(std::string_view name) final { named_.set_name(name); }
  int descriptor() const final { return file.number(); }

  IoResult<> set_flag(int level, int option, bool on) final {
    const int value = on ? 1 : 0;
    return once([&](int number) { return setsockopt(number, level, option, &value, sizeof value); });
  }

  template <class F>
  IoResult<> once(F system_call) {
    return without_count(file.use([&](int number) { return checked(system_call(number)); }));
  }

  /// Gives what `getsockname` or `getpeername` says.
  template <class F>
  Address ask_address(F question) {
    NativeAddress native;
    const bool answered = is_ip() && once([&](int number) { return question(number, native.data(), &native.size); });
    return answered ? native.to_address() : Address();
  }

  int family() const { return family_; }
  bool is_ip() const { return family_ != AF_UNIX; }

  OpenFile file;

 private:
  int family_;
  Object named_;
};

/// The flow of a TCP connection is its client's port.
class RealStream final : public RealSocket<StreamSocket> {
 public:
  using RealSocket::RealSocket;

  IoResult<> connect(IoCall& call, NativeAddress target);
  IoResult<std::size_t> read(IoCall& call, std::span<std::byte> buffer, ReadGoal goal) override;
  IoResult<std::size_t> write(IoCall& call, std::span<const std::byte> data) override;
  IoResult<> shutdown_write() override;
};

class RealListener final : public RealSocket<ListeningSocket> {
 public:
  using RealSocket::RealSocket;
  ~RealListener() override { close(); }

  void close() noexcept override;
  Opened<StreamSocket> accept(IoCall& call) override;

  /// Has `close` remove the file that binding has just made.
  void own_file(const std::string& path);

 private:
  using FileId = std::pair<dev_t, ino_t>;
  std::optional<FileId> file_at_path() const;

  std::filesystem::path path_;  ///< Absolute, as the working directory may change.
  std::optional<FileId> made_;
};

class RealDatagramSocket final : public RealSocket<DatagramSocket> {
 public:
  using RealSocket::RealSocket;

  IoResult<> send(IoCall& call, std::span<const std::byte> data, const Address& target) override;
  IoResult<net::Received> receive(IoCall& call, std::span<std::byte> buffer) override;
};

}  // namespace twinrun::detail::io
