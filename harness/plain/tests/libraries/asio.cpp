// Ordinary uses of Boost.Asio.
#include <boost/asio/bind_executor.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/local/connect_pair.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/read.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/strand.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/asio/write.hpp>

#include <array>
#include <chrono>
#include <future>
#include <string>
#include <thread>

#include "cases.hpp"

namespace {

namespace asio = boost::asio;
using namespace std::chrono_literals;
using boost::system::error_code;

void run_on_two_threads(asio::io_context& context) {
  const std::jthread other([&] { context.run(); });
  context.run();
}

void thread_pool() {
  asio::thread_pool pool(2);
  std::array<int, 3> squares{};
  for (int at = 0; at < 3; ++at) asio::post(pool, [&, at] { squares[at] = at * at; });
  std::promise<int> answer;
  asio::post(pool, [&] { answer.set_value(42); });
  assert(answer.get_future().get() == 42);
  pool.join();
  assert((squares == std::array{0, 1, 4}));
}

void count_on(asio::thread_pool& pool, auto executor) {
  int count = 0;
  for (int each = 0; each < 3; ++each) asio::post(pool, [&] { asio::post(executor, [&] { ++count; }); });
  pool.join();
  assert(count == 3);
}

void strand() {
  asio::thread_pool pool(2);
  count_on(pool, asio::make_strand(pool));
}

void forgotten_strand() {
  asio::thread_pool pool(2);
  count_on(pool, pool.get_executor());
}

void timers() {
  asio::io_context context;
  const auto strand = asio::make_strand(context);
  const auto start = std::chrono::steady_clock::now();
  asio::steady_timer soon(strand, 1s), later(strand, 1h), never(strand, 24h);
  std::string order;
  soon.async_wait([&](error_code) { order += 's'; });
  later.async_wait([&](error_code) { order += 'l', never.cancel(); });
  never.async_wait([&](error_code error) { order += error == asio::error::operation_aborted ? 'c' : 'n'; });
  run_on_two_threads(context);
  const auto elapsed = std::chrono::steady_clock::now() - start;
  assert(order == "slc" && elapsed >= 1h && elapsed < 2h);
}

/// The context's thread may be in epoll_wait when the work arrives.
void post_from_outside() {
  asio::io_context context;
  asio::steady_timer idle(context, 1h);
  bool was_cancelled = false;
  idle.async_wait([&](error_code error) { was_cancelled = error == asio::error::operation_aborted; });
  std::jthread runner([&] { context.run(); });
  asio::post(context, [&] { idle.cancel(); });
  runner.join();
  assert(was_cancelled);
}

void socket_pair() {
  asio::io_context context;
  asio::local::stream_protocol::socket near(context), far(context);
  asio::local::connect_pair(near, far);
  std::string heard(4, ' ');
  asio::async_read(far, asio::buffer(heard), [](error_code error, std::size_t) { assert(!error); });
  asio::post(context, [&] { asio::write(near, asio::buffer("ping", 4)); });
  run_on_two_threads(context);
  assert(heard == "ping");
}

}  // namespace

int main(int, char** words) {
  return run_case(words[1], {{"thread_pool", thread_pool},
                             {"strand", strand},
                             {"forgotten_strand", forgotten_strand},
                             {"timers", timers},
                             {"post_from_outside", post_from_outside},
                             {"socket_pair", socket_pair}});
}
