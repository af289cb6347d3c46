#include <charconv>
#include <chrono>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>

#include <twinrun/net.hpp>

#include "workloads.hpp"

namespace bench {
namespace {

using namespace std::chrono_literals;

/// They share nothing, so whatever keeps a second worker from doubling the speed is in the runtime.
constexpr Count clients = 64;
/// No deadline passes, as in a healthy server.
constexpr auto patience = 30s;

Count ask_a_server(Count requests) {
  auto questions = twinrun::channel<Count>(1);
  auto replies = twinrun::channel<Count>(1);
  return twinrun::scope([&](twinrun::Scope& scope) {
    scope.spawn([&] {
      while (const auto question = questions.second.recv()) must(replies.first.send(*question + 1));
    });
    Count total = 0;
    for (Count request = 0; request < requests; ++request) {
      total += must(twinrun::timeout(patience, [&] {
        must(questions.first.send(request));
        return replies.second.recv();
      }));
    }
    questions.first.close();
    return total;
  });
}

/// The replicas take turns to be the one that answers at once. The others would take as long as `patience`.
Count first_of_three(Count request) {
  auto answers = twinrun::channel<Count>(3);
  const auto ask = [&](Count replica) {
    if (replica == request % 3 || twinrun::sleep(patience)) must(answers.first.try_send(request + replica));
  };
  return twinrun::scope([&](twinrun::Scope& scope) {
    for (Count replica = 0; replica < 3; ++replica) scope.spawn(ask, replica);
    const Count answer = must(answers.second.recv());
    scope.cancel();
    return answer;
  });
}

Count ask_replicas(Count requests) {
  Count total = 0;
  for (Count request = 0; request < requests; ++request) total += first_of_three(request);
  return total;
}

/// Gathers items into a batch, which each tick flushes.
Count batch_between_ticks(Count items) {
  auto work = twinrun::channel<Count>(16);
  auto ticks = twinrun::channel<bool>(1);
  return twinrun::scope([&](twinrun::Scope& scope) {
    scope.spawn([&] {
      for (Count item = 0; item < items; ++item) must(work.first.send(item));
      work.first.close();
    });
    scope.spawn([&] {
      while (twinrun::sleep(1ms)) std::ignore = ticks.first.try_send(true);
    });
    Count flushed = 0;
    Count batch = 0;
    const auto gather = [&](twinrun::Result<Count> item) {
      batch += item.value_or(0);
      return item.has_value();
    };
    const auto flush = [&](twinrun::Result<bool>) {
      flushed += std::exchange(batch, 0);
      return true;
    };
    while (must(twinrun::select(twinrun::on_recv(work.second, gather), twinrun::on_recv(ticks.second, flush)))) {
    }
    scope.cancel();
    return flushed + batch;
  });
}

template <Count (*client)(Count operations)>
WorkDone independent(Count size) {
  return {size, sum_of_tasks(clients, [size](Count) { return client(size / clients); })};
}

/// Reads up to an empty line, and gives the number that follows `label` in one of the lines.
twinrun::IoResult<Count> read_head(twinrun::net::Reader& reader, std::string_view label) {
  Count number = 0;
  while (true) {
    const auto line = twinrun::timeout(patience, [&] { return reader.read_line(); });
    if (!line) return std::unexpected(line.error());
    if (line->empty()) return number;
    if (line->starts_with(label)) std::from_chars(line->data() + label.size(), line->data() + line->size(), number);
  }
}

void serve_items(twinrun::net::TcpStream stream) {
  twinrun::net::Reader reader(stream);
  while (const auto item = read_head(reader, "GET /items/")) {
    const std::string body = std::to_string(*item + 1);
    must(stream.write_all("HTTP/1.1 200 OK\r\nContent-Length: " + std::to_string(body.size()) + "\r\n\r\n" + body));
  }
}

Count get_items(std::uint16_t port, Count items) {
  const auto stream = must(twinrun::net::TcpStream::connect("127.0.0.1", port));
  twinrun::net::Reader reader(stream);
  Count total = 0;
  for (Count item = 0; item < items; ++item) {
    must(stream.write_all("GET /items/" + std::to_string(item) + " HTTP/1.1\r\nHost: localhost\r\n\r\n"));
    const Count length = must(read_head(reader, "Content-Length: "));
    total += std::stoull(must(twinrun::timeout(patience, [&] { return reader.read_exact(length); })));
  }
  return total;
}

WorkDone http(Count size) {
  const auto listener = must(twinrun::net::TcpListener::bind("127.0.0.1", 0));
  const auto get = [size, port = listener.port()](Count) { return get_items(port, size / clients); };
  const auto serve_all = [&](twinrun::Scope& scope) {
    for (Count accepted = 0; accepted < clients; ++accepted) scope.spawn(serve_items, must(listener.accept()));
  };
  return {size, sum_of_tasks(clients, get, [&] { twinrun::scope(serve_all); })};
}

}  // namespace

Named<Workload> request_workloads() {
  return {{"requests", independent<ask_a_server>},
          {"replicas", independent<ask_replicas>},
          {"ticker", independent<batch_between_ticks>},
          {"http", http}};
}

}  // namespace bench
