// `bench_connections [COUNT]`: holds that many loopback connections, 100,000 by default, or as many as the descriptor
// limit allows. Each has a task that waits to echo. The clients are in a second process, so the memory is the server's.
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <string>
#include <vector>

#include <twinrun/net.hpp>
#include <twinrun/twinrun.hpp>

using namespace twinrun;

namespace {

/// One listener for each 10,000, as a client has about 28,000 ports for each address that it connects to.
constexpr std::size_t connections_per_listener = 10'000;
/// For the standard streams, the poller, the listeners and the reading of /proc.
constexpr std::size_t other_descriptors = 32;

struct Memory {
  static long bytes_of(const char* file, const std::string& field) {
    std::ifstream lines(file);
    long kibibytes = 0;
    for (std::string word; lines >> word && !(word == field && lines >> kibibytes);) {
    }
    return kibibytes * 1024;
  }

  long resident = bytes_of("/proc/self/status", "VmRSS:");
  long page_tables = bytes_of("/proc/self/status", "VmPTE:");
  long kernel = bytes_of("/proc/meminfo", "Slab:");  ///< Of the whole machine.
};

std::size_t raise_descriptor_limit() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
  return limit.rlim_cur;
}

void echo(net::TcpStream stream) {
  std::array<char, 64> buffer{};
  while (const std::size_t count = stream.read(buffer).value()) stream.write_all({buffer.data(), count}).value();
}

/// Goes round twice, so that every connection is seen to work while all are open. Then says so, and holds them.
void run_clients(const std::vector<net::TcpListener>& listeners, std::size_t count, const net::Stream& control) {
  std::vector<net::TcpStream> streams;
  std::array<char, 4> reply{};
  for (std::size_t at = 0; at < 2 * count; ++at) {
    if (at < count)
      streams.push_back(net::TcpStream::connect(listeners[at % listeners.size()].local_address()).value());
    streams[at % count].write_all("ping").value();
    streams[at % count].read_exact(reply).value();
  }
  control.write_all("done").value();
  control.read_exact(reply).value();
}

void run_server(const std::vector<net::TcpListener>& listeners, std::size_t count, const net::Stream& control) {
  const Memory before;
  scope([&](Scope& tasks) {
    for (std::size_t at = 0; at < count; ++at) tasks.spawn(echo, listeners[at % listeners.size()].accept().value());
    std::array<char, 4> word{};
    control.read_exact(word).value();
    const Memory after;
    const auto each = [&](long Memory::* part) { return (after.*part - before.*part) / static_cast<long>(count); };
    print("connections:", count);
    print("resident bytes for each:", each(&Memory::resident));
    print("page table bytes for each:", each(&Memory::page_tables));
    print("kernel bytes for each, both ends:", each(&Memory::kernel));
    control.write_all("quit").value();
  });
}

}  // namespace

int main(int argument_count, char** arguments) {
  const std::size_t wanted = argument_count > 1 ? std::strtoul(arguments[1], nullptr, 10) : 100'000;
  const std::size_t limit = raise_descriptor_limit();
  const std::size_t spare = other_descriptors + wanted / connections_per_listener;
  if (wanted == 0 || limit <= spare) {
    std::cerr << "usage: bench_connections [COUNT]\n";
    return 2;
  }
  const std::size_t count = std::min(wanted, limit - spare);
  if (count < wanted) std::cout << "the descriptor limit is " << limit << '\n' << std::flush;

  std::vector<net::TcpListener> listeners(count / connections_per_listener + 1);
  const auto [server_end, client_end] = run([&] {
    for (net::TcpListener& listener : listeners) listener = net::TcpListener::bind("127.0.0.1", 0).value();
    return net::UnixStream::pair().value();
  });
  const bool is_server = fork() != 0;
  (is_server ? client_end : server_end).close();
  run([&] { is_server ? run_server(listeners, count, server_end) : run_clients(listeners, count, client_end); });
  int status = 0;
  if (is_server) wait(&status);
  return status == 0 ? 0 : 1;
}
