// A small HTTP/1.1 server on loopback: `http_server [PORT]`. `GET /` greets, and `POST /echo` gives back the body.
// SIGINT or SIGTERM stops it once the responses under way have been sent.
#include <algorithm>
#include <cctype>
#include <charconv>
#include <chrono>
#include <csignal>
#include <cstdint>
#include <iostream>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>

#include <twinrun/net.hpp>
#include <twinrun/twinrun.hpp>

using namespace std::chrono_literals;
using namespace twinrun;

namespace {

constexpr auto patience = 30s;
constexpr std::size_t longest_line = 8 << 10;
constexpr std::size_t longest_body = 1 << 20;

struct Request {
  std::string method;
  std::string target;
  std::string body;
  bool keep_alive = false;
};

template <class T>
std::optional<T> parse_number(std::string_view text) {
  T number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

std::unexpected<std::error_code> refuse(std::errc why) { return std::unexpected(make_error_code(why)); }

IoResult<Request> read_request(net::Reader& reader) {
  IoResult<std::string> line = reader.read_line(longest_line);
  if (!line) return std::unexpected(line.error());
  const std::size_t first_gap = line->find(' ');
  const std::size_t last_gap = line->rfind(" HTTP/1.");
  if (last_gap == std::string::npos || first_gap == last_gap) return refuse(std::errc::bad_message);
  Request request{.method = line->substr(0, first_gap),
                  .target = line->substr(first_gap + 1, last_gap - first_gap - 1),
                  .keep_alive = line->ends_with("1.1")};

  std::optional<std::size_t> length = 0;
  while ((line = reader.read_line(longest_line)) && !line->empty()) {
    std::erase_if(*line, [](unsigned char letter) { return std::isblank(letter); });
    std::ranges::transform(*line, line->begin(), [](unsigned char letter) { return std::tolower(letter); });
    if (*line == "connection:close") request.keep_alive = false;
    if (line->starts_with("content-length:")) length = parse_number<std::size_t>(line->substr(line->find(':') + 1));
    if (!length || line->starts_with("transfer-encoding:")) return refuse(std::errc::bad_message);
  }
  if (!line) return std::unexpected(line.error());
  if (*length > longest_body) return refuse(std::errc::message_size);
  IoResult<std::string> body = reader.read_exact(*length);
  if (!body) return std::unexpected(body.error());
  request.body = std::move(*body);
  return request;
}

std::string response(const Request& request, std::string_view status, std::string_view body) {
  std::string text = "HTTP/1.1 ";
  text.append(status).append("\r\nContent-Type: text/plain\r\nContent-Length: ").append(std::to_string(body.size()));
  text.append(request.keep_alive ? "\r\n\r\n" : "\r\nConnection: close\r\n\r\n");
  return request.method == "HEAD" ? text : text.append(body);
}

std::string route(const Request& request) {
  if (request.target == "/" && (request.method == "GET" || request.method == "HEAD")) {
    return response(request, "200 OK", "Hello from twinrun\n");
  }
  if (request.target == "/echo" && request.method == "POST") return response(request, "200 OK", request.body);
  return response(request, "404 Not Found", "Not found\n");
}

void converse(net::TcpStream stream) {
  const auto send = [&](const std::string& text) {
    return shield([&] { return timeout(patience, [&] { return stream.write_all(text); }); }).has_value();
  };
  net::Reader reader(stream);
  IoResult<Request> request;
  do {
    request = timeout(patience, [&] { return read_request(reader); });
  } while (request && send(route(*request)) && request->keep_alive);
  if (request) return;
  if (request.error() == std::errc::bad_message) send(response({}, "400 Bad Request", "Bad request\n"));
  if (request.error() == std::errc::message_size) send(response({}, "413 Content Too Large", "Too large\n"));
}

IoResult<> admit_one(const net::TcpListener& listener, Scope& connections) try {
  IoResult<net::TcpStream> stream = listener.accept();
  if (!stream) return std::unexpected(stream.error());
  connections.spawn(converse, std::move(*stream));
  return {};
} catch (const std::system_error& no_room) {
  return std::unexpected(no_room.code());
}

void serve_until_cancelled(net::TcpListener listener) {
  scope([&](Scope& connections) {
    while (!cancelled()) {
      if (const IoResult<> admitted = admit_one(listener, connections); !admitted && !cancelled()) {
        // Most likely there are no descriptors, threads or stacks left. Further clients wait in the backlog.
        print("cannot take a connection:", admitted.error().message());
        std::ignore = sleep(100ms);
      }
    }
    listener.close();
  });
}

}  // namespace

int main(int count, char** arguments) {
  const auto port = parse_number<std::uint16_t>(count > 1 ? arguments[1] : "8080");
  if (!port || count > 2) {
    std::cerr << "usage: http_server [PORT]\n";
    return 2;
  }
  const SignalListener stop({SIGINT, SIGTERM});
  const IoResult<> served = run([&]() -> IoResult<> {
    IoResult<net::TcpListener> listener = net::TcpListener::bind("127.0.0.1", *port);
    if (!listener) return std::unexpected(listener.error());
    print("listening on http://" + listener->local_address().to_string());
    scope([&](Scope& tasks) {
      tasks.spawn(serve_until_cancelled, std::move(*listener));
      if (stop.wait()) tasks.cancel();
    });
    return {};
  });
  if (!served) std::cerr << "http_server: " << served.error().message() << '\n';
  return served ? 0 : 1;
}
