#include <array>
#include <bit>
#include <cmath>
#include <ranges>

#include <twinrun/net.hpp>

#include "primes.hpp"
#include "workloads.hpp"

namespace bench {
namespace {

WorkDone yields(Count size) {
  const auto take_turns = [size](Count) {
    for (Count turn = 0; turn < size / 2; ++turn) twinrun::yield();
    return size / 2;
  };
  return {size, sum_of_tasks(2, take_turns)};
}

WorkDone spawns(Count size) {
  Count checksum = 0;
  for (Count batch = 0; batch < size / 1000; ++batch) checksum += sum_of_tasks(1000, [](Count index) { return index; });
  return {size, checksum};
}

WorkDone pingpong(Count size) {
  auto pings = twinrun::channel<Count>(1);
  auto pongs = twinrun::channel<Count>(1);
  Count ball = 0;
  twinrun::scope([&](twinrun::Scope& scope) {
    scope.spawn([&] {
      while (const auto value = pings.second.recv()) must(pongs.first.send(*value + 1));
    });
    for (Count trip = 0; trip < size; ++trip) {
      must(pings.first.send(ball));
      ball = must(pongs.second.recv());
    }
    pings.first.close();
  });
  return {size, ball};
}

WorkDone mpmc(Count size) {
  auto ends = twinrun::channel<Count>(64);
  const auto produce = [&](Count) {
    for (Count value = 0; value < size / 4; ++value) must(ends.first.send(value));
    return Count{0};
  };
  const auto consume = [&](Count) {
    Count total = 0;
    while (const auto value = ends.second.recv()) total += *value;
    return total;
  };
  const auto feed = [&] {
    sum_of_tasks(4, produce);
    ends.first.close();
  };
  return {size, sum_of_tasks(4, consume, feed)};
}

WorkDone mutex(Count size) {
  twinrun::Mutex<Count> counter(0);
  sum_of_tasks(8, [&](Count) {
    for (Count turn = 0; turn < size / 8; ++turn) must(counter.with_mut([](Count& value) { ++value; }));
    return Count{0};
  });
  return {size, must(counter.with([](Count value) { return value; }))};
}

Count sum_of_leaves(Count first, Count leaves) {
  if (leaves <= 1) return first;
  return sum_of_tasks(10, [=](Count child) { return sum_of_leaves(first + child * (leaves / 10), leaves / 10); });
}

WorkDone skynet(Count size) { return {size, sum_of_leaves(0, size)}; }

WorkDone primes(Count size) {
  return {size, sum_of_tasks(1000, [share = size / 1000](Count index) { return count_primes(index * share, share); })};
}

void answer_each(twinrun::net::TcpStream stream) {
  std::array<std::byte, 1024> buffer{};
  while (const std::size_t count = must(stream.read(buffer))) must(stream.write_all(std::span(buffer).first(count)));
}

WorkDone echo(Count size) {
  constexpr Count connections = 100;
  const auto listener = must(twinrun::net::TcpListener::bind("127.0.0.1", 0));
  const auto ask = [size, port = listener.port()](Count) {
    const auto stream = must(twinrun::net::TcpStream::connect("127.0.0.1", port));
    std::array<std::byte, 64> question{};
    std::array<std::byte, 64> reply{};
    Count total = 0;
    for (Count trip = 0; trip < size / connections; ++trip) {
      question.back() = static_cast<std::byte>(trip);
      must(stream.write_all(question));
      must(stream.read_exact(reply));
      total += static_cast<Count>(reply.back());
    }
    return total;
  };
  const auto serve_all = [&](twinrun::Scope& scope) {
    for (Count accepted = 0; accepted < connections; ++accepted) scope.spawn(answer_each, must(listener.accept()));
  };
  return {size, sum_of_tasks(connections, ask, [&] { twinrun::scope(serve_all); })};
}

/// The checksum is the bits of a floating-point sum, which any other grouping would change.
WorkDone reduce(Count size) {
  const auto term = [](std::uint32_t index) { return std::sin(index) * std::log1p(index); };
  const auto terms = std::views::iota(0U, static_cast<std::uint32_t>(size)) | std::views::transform(term);
  return {size, std::bit_cast<Count>(twinrun::parallel::reduce(terms, 0.0))};
}

}  // namespace

Named<Workload> runtime_workloads() {
  return {{"yield", yields},  {"spawn", spawns},  {"pingpong", pingpong}, {"mpmc", mpmc},    {"mutex", mutex},
          {"skynet", skynet}, {"primes", primes}, {"echo", echo},         {"reduce", reduce}};
}

}  // namespace bench
