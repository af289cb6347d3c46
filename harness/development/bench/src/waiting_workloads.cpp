#include <array>
#include <chrono>
#include <fstream>
#include <iostream>
#include <stdexcept>
#include <string>

#include <twinrun/net.hpp>

#include "workloads.hpp"

namespace bench {
namespace {

using namespace std::chrono_literals;

WorkDone park(Count size) {
  auto gate = twinrun::channel<Count>(0);
  twinrun::Atomic<Count> arrived(0);
  const auto wait = [&](Count) -> Count {
    arrived.fetch_add(1);
    return gate.second.recv() ? 0 : 1;
  };
  const auto open_when_all_wait = [&] {
    while (arrived.load() < size) twinrun::yield();
    gate.first.close();
  };
  return {size, sum_of_tasks(size, wait, open_when_all_wait)};
}

Count status_bytes(const std::string& field) {
  std::ifstream status("/proc/self/status");
  Count kibibytes = 0;
  for (std::string word; status >> word;) {
    if (word == field && status >> kibibytes) return kibibytes * 1024;
  }
  throw std::runtime_error("/proc/self/status has no " + field);
}

/// Reads the memory once all the tasks have waited for long enough to have their stacks set aside.
WorkDone park_for_long(Count size) {
  twinrun::Latch arrived(size);
  twinrun::Latch gate(1);
  twinrun::Atomic<Count> released(0);
  Count held = 0;
  twinrun::scope([&](twinrun::Scope& scope) {
    for (Count index = 0; index < size; ++index) {
      scope.spawn([&] {
        arrived.count_down();
        must(gate.wait());
        released.fetch_add(1);
      });
    }
    must(arrived.wait());
    must(twinrun::sleep(3s));
    held = status_bytes("VmRSS:") + status_bytes("VmPTE:");
    gate.count_down();
  });
  return {size, released.load(), {{"held", held}}};
}

constexpr auto idle_limit = 120s;

/// Whether the client ended the connection, rather than the deadline.
bool echo_until_closed(const twinrun::net::TcpStream& stream) {
  std::array<char, 64> buffer{};
  while (true) {
    const auto count = twinrun::timeout(idle_limit, [&] { return stream.read(buffer); });
    if (!count || *count == 0) return count || count.error() != twinrun::Error::timed_out;
    must(stream.write_all({buffer.data(), *count}));
  }
}

/// One of the servers of driver/hold_connections.py, which reads the port from the first line.
WorkDone connections(Count size) {
  const auto listener = must(twinrun::net::TcpListener::bind("127.0.0.1", 0));
  std::cout << listener.port() << '\n' << std::flush;
  twinrun::Atomic<Count> served(0);
  const auto serve_one = [&](const twinrun::net::TcpStream& stream) {
    if (echo_until_closed(stream)) served.fetch_add(1);
  };
  twinrun::scope([&](twinrun::Scope& scope) {
    for (Count accepted = 0; accepted < size; ++accepted) {
      scope.spawn(serve_one, must(twinrun::timeout(idle_limit, [&] { return listener.accept(); })));
    }
  });
  return {size, served.load()};
}

}  // namespace

Named<Workload> waiting_workloads() {
  return {{"park", park},
          {"park-compact", park_for_long},
          {"connections", connections},
          {"connections-compact", connections}};
}

}  // namespace bench
