// A key-value server and its clients, with timeouts on both sides and a graceful shutdown.
//
//   SET key value   OK
//   GET key         the value, or NONE
//   ADD key         the value plus 1
//   AWAIT key       the value, once there is one
//   IDLE ms         OK, and from then on a silence that long ends the session
//   COMPACT         STARTED, and a while later DONE
#include <chrono>
#include <cstdlib>
#include <functional>
#include <map>
#include <set>
#include <sstream>
#include <string>
#include <system_error>
#include <vector>

#include <twinrun/net.hpp>
#include <twinrun/twinrun.hpp>

using namespace std::chrono_literals;
using namespace twinrun;

namespace {

constexpr auto generous = 60s;

template <class T, class E>
T must(std::expected<T, E> result) {
  if (!result) throw std::system_error(result.error());
  if constexpr (!std::is_void_v<T>) return std::move(*result);
}

class Store {
 public:
  /// Replaces the key's value by `change(value)`, and gives the new one.
  template <class F>
  Result<std::string> update(const std::string& key, F change) {
    Result<std::string> value = values_.with_mut([&](Values& all) { return all[key] = change(all[key]); });
    changed_.notify_all();
    return value;
  }

  Result<std::string> get(const std::string& key) const {
    return values_.with([&](const Values& all) { return all.contains(key) ? all.at(key) : "NONE"; });
  }

  Result<std::string> await(const std::string& key) {
    auto guard = values_.lock();
    if (!guard || !changed_.wait(*guard, [&](const Values& all) { return all.contains(key); })) {
      return std::unexpected(Error::cancelled);
    }
    return (*guard)->at(key);
  }

 private:
  using Values = std::map<std::string, std::string>;
  Mutex<Values> values_;
  Condvar changed_;
};

class Session {
 public:
  Session(net::TcpStream stream, Store& store) : stream_(std::move(stream)), store_(store) {}

  void serve() {
    net::Reader reader(stream_);
    while (true) {
      const IoResult<std::string> request = timeout(idle_limit_, [&] { return reader.read_line(); });
      if (!request) return say_goodbye(request.error());
      // A shutdown lets a request that has begun finish, within reason.
      if (!shield([&] { return timeout(generous, [&] { return answer(*request); }); })) return;
    }
  }

 private:
  IoResult<> answer(const std::string& request) {
    std::string command;
    std::string key;
    std::string value;
    std::istringstream(request) >> command >> key >> value;
    if (command == "GET") return reply(store_.get(key));
    if (command == "AWAIT") return reply(store_.await(key));
    if (command == "ADD") {
      return reply(
          store_.update(key, [](const std::string& old) { return std::to_string(std::atol(old.c_str()) + 1); }));
    }
    if (command == "SET") {
      const auto stored = store_.update(key, [&](const std::string&) { return value; });
      return reply(stored ? "OK" : stored);
    }
    if (command == "IDLE") {
      idle_limit_ = std::chrono::milliseconds(std::atol(key.c_str()));
      return reply("OK");
    }
    if (command == "COMPACT") return reply("STARTED") && sleep(30ms) ? reply("DONE") : std::unexpected(Error::closed);
    return reply("UNKNOWN " + command);
  }

  IoResult<> reply(const Result<std::string>& line) const {
    if (!line) return std::unexpected(line.error());
    return stream_.write_all(*line + "\r\n");
  }

  void say_goodbye(std::error_code why) const {
    if (why != Error::timed_out && why != Error::cancelled) return;
    const char* words = why == Error::timed_out ? "BYE idle" : "BYE shutting down";
    std::ignore = shield([&] { return timeout(generous, [&] { return reply(words); }); });
  }

  net::TcpStream stream_;
  Store& store_;
  std::chrono::milliseconds idle_limit_ = generous;
};

/// Serves until it is cancelled, and returns the number of sessions once they have all ended.
int run_server(net::TcpListener listener) {
  Store store;
  return scope([&](Scope& sessions) {
    int count = 0;
    for (; auto stream = listener.accept(); ++count) {
      sessions.spawn([&store](net::TcpStream own) { Session(std::move(own), store).serve(); }, std::move(*stream));
    }
    listener.close();
    return count;
  });
}

class Client {
 public:
  explicit Client(net::Address server) : stream_(must(net::TcpStream::connect(server))) {}

  void send(const std::string& request) const { must(stream_.write_all(request + '\n')); }
  std::string receive(std::chrono::milliseconds patience = generous) {
    const IoResult<std::string> line = timeout(patience, [&] { return reader_.read_line(); });
    return line ? *line : '(' + line.error().message() + ')';
  }
  std::string ask(const std::string& request) {
    send(request);
    return receive();
  }
  void show(const std::string& request) { print(request, "->", ask(request)); }

 private:
  net::TcpStream stream_;
  net::Reader reader_{stream_};
};

std::vector<std::string> draw_tickets(net::Address server) {
  Client client(server);
  std::vector<std::string> tickets(10);
  for (std::string& ticket : tickets) ticket = client.ask("ADD tickets");
  return tickets;
}

void count_together(net::Address server) {
  std::set<std::string> distinct;
  scope([&](Scope& clients) {
    std::vector<Task<std::vector<std::string>>> drawers(8);
    for (auto& drawer : drawers) drawer = clients.spawn(draw_tickets, server);
    for (auto& drawer : drawers) {
      for (const std::string& ticket : drawer.join()) distinct.insert(ticket);
    }
  });
  print("8 clients drew", distinct.size(), "different tickets");
}

void time_out(net::Address server) {
  Client waiter(server);
  waiter.send("AWAIT go");
  print("before it is set:", waiter.receive(20ms));
  Client(server).show("SET go now");
  print("after it is set:", waiter.receive());

  waiter.show("IDLE 20");
  print("after a silence:", waiter.receive());
  print("and then:", waiter.receive());
}

}  // namespace

int main() {
  run([] {
    scope([](Scope& tasks) {
      net::TcpListener listener = must(net::TcpListener::bind("localhost", 0));
      const net::Address address = listener.local_address();
      Task<int> server = tasks.spawn({.name = "server"}, run_server, std::move(listener));

      Client idle(address);
      for (const char* request : {"GET colour", "SET colour teal", "GET colour", "DANCE"}) idle.show(request);
      count_together(address);
      idle.show("GET tickets");
      time_out(address);

      Client busy(address);
      busy.show("COMPACT");
      server.cancel();
      print("the server stopped after", server.join(), "sessions");
      for (int line = 0; line < 3; ++line) print("the busy client:", busy.receive());
      for (int line = 0; line < 2; ++line) print("the idle client:", idle.receive());
    });
  });
}
