// An exhaustive search reverses only the steps whose footprints conflict. So for every two things that tasks can do to
// the network, it must reach the results of both orders.
#include <functional>
#include <map>

#include "searching.hpp"

namespace twinrun::test {
namespace {

/// No action on it has to wait, as a timeout would conflict with everything.
struct Scene {
  Scene() {
    for (int copy = 0; copy < 2; ++copy) {
      waiting.push_back(must(TcpStream::connect(listener.local_address())));
      must(receiver.send_to("0", receiver.local_address()));
    }
    must(ends.client.write_all("ab"));
  }

  Ends ends = connected();
  TcpListener listener = must(TcpListener::bind("127.0.0.1", 80));
  UnixListener local = must(UnixListener::bind("@taken"));
  UdpSocket sender = must(UdpSocket::bind("127.0.0.1", 0));
  UdpSocket receiver = must(UdpSocket::bind("127.0.0.1", 53));
  std::vector<TcpStream> waiting;
  std::vector<net::Socket> kept;
};

template <class S>
std::string keep_in(Scene& scene, IoResult<S> opened) {
  if (!opened) return outcome_of(opened.error());
  std::string text = "ok";
  if constexpr (requires { opened->local_address(); }) text = opened->local_address().to_string();
  scene.kept.push_back(std::move(*opened));
  return text;
}

template <class T, class E>
std::string said(const std::expected<T, E>& result) {
  return outcome_of(code_of(result));
}

std::string close_of(const net::Socket& socket) {
  socket.close();
  return "";
}

using Action = std::function<std::string(Scene&)>;

std::map<std::string, Action> network_actions() {
  return {
      {"simulate",
       [](Scene&) {
         net::simulate({.short_transfers = false, .delay = 0ms, .hosts = {{"db", "127.0.0.2"}}});
         return "";
       }},
      {"resolve", [](Scene&) { return said(net::resolve("db", 1)); }},
      {"bind any port", [](Scene& at) { return keep_in(at, TcpListener::bind("127.0.0.1", 0)); }},
      {"bind TCP", [](Scene& at) { return keep_in(at, TcpListener::bind("127.0.0.1", 80)); }},
      {"bind UDP", [](Scene& at) { return keep_in(at, UdpSocket::bind("127.0.0.1", 53)); }},
      {"bind a path", [](Scene& at) { return keep_in(at, UnixListener::bind("@taken")); }},
      {"connect", [](Scene& at) { return keep_in(at, TcpStream::connect("127.0.0.1", 80)); }},
      {"connect to a path", [](Scene& at) { return keep_in(at, UnixStream::connect("@taken")); }},
      {"accept", [](Scene& at) { return keep_in(at, at.listener.accept()); }},
      {"write before accept", [](Scene& at) { return said(at.waiting[0].write("x")); }},
      {"close the listener", [](Scene& at) { return close_of(at.listener); }},
      {"destroy the path's listener",
       [](Scene& at) {
         at.local = {};
         return "";
       }},
      {"write", [](Scene& at) { return said(at.ends.client.write("x")); }},
      {"read", [](Scene& at) { return said(read_a_byte(at.ends.server)); }},
      {"shutdown", [](Scene& at) { return said(at.ends.client.shutdown_write()); }},
      {"close the client", [](Scene& at) { return close_of(at.ends.client); }},
      {"close the server", [](Scene& at) { return close_of(at.ends.server); }},
      {"set_nodelay", [](Scene& at) { return said(at.ends.client.set_nodelay(true)); }},
      {"send", [](Scene& at) { return said(at.sender.send_to("1", at.receiver.local_address())); }},
      {"send to itself", [](Scene& at) { return said(at.receiver.send_to("2", at.receiver.local_address())); }},
      {"receive", [](Scene& at) { return said(at.receiver.recv_from(std::span<char>())); }},
      {"close the receiver", [](Scene& at) { return close_of(at.receiver); }},
  };
}

/// `arrange` runs two actions, each of which notes its result. The datagrams that are left count as a result too.
template <class F>
std::set<std::string> results_of_pair(const Action& first, const Action& second, F arrange) {
  return every_result(calm, [&] {
    Scene scene;
    std::array<std::string, 2> results;
    arrange([&] { results[0] = first(scene); }, [&] { results[1] = second(scene); });
    std::string all = results[0] + ", " + results[1] + ", ";
    for (std::string letter = " "; timeout(1s, [&] { return scene.receiver.recv_from(letter); });) all += letter;
    return all;
  });
}

TEST(NetworkFootprints, ASearchReachesBothOrdersOfEveryTwoActions) {
  const auto in_order = [](auto first, auto second) { first(), second(); };
  const auto reversed = [](auto first, auto second) { second(), first(); };
  const auto at_once = [](auto first, auto second) {
    // An action that is no step belongs to the step before it, which would otherwise be the spawn.
    scope([&](Scope& tasks) {
      tasks.spawn([&] { yield(), first(); });
      tasks.spawn([&] { yield(), second(); });
    });
  };
  const auto actions = network_actions();
  for (auto one = actions.begin(); one != actions.end(); ++one) {
    for (auto other = one; other != actions.end(); ++other) {
      std::set<std::string> both = results_of_pair(one->second, other->second, in_order);
      both.merge(results_of_pair(one->second, other->second, reversed));
      EXPECT_THAT(results_of_pair(one->second, other->second, at_once), ::testing::IsSupersetOf(both))
          << one->first << " and " << other->first;
    }
  }
}

}  // namespace
}  // namespace twinrun::test
