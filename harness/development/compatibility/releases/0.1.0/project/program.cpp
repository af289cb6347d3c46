// Uses the task and network API. What it prints depends on the schedule, so it needs TWINRUN_SEED. With --steady it
// runs only the part whose output does not. No call has two arguments that take steps, since compilers order those
// differently.
#include <array>
#include <chrono>
#include <cstdlib>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <twinrun/net.hpp>
#include <twinrun/twinrun.hpp>

using namespace std::chrono_literals;
namespace net = twinrun::net;
using twinrun::print;
using twinrun::Result;
using twinrun::Scope;

struct Parcel {
  int weight;
};
std::string trace_value(const Parcel& parcel) { return std::to_string(parcel.weight); }

struct Handle {
  int* owned;
};
struct Table {
  int entries;
};
struct Pinned {};
template <>
struct twinrun::TrustedSend<Handle> : std::true_type {};
template <>
struct twinrun::TrustedShared<Table> : std::true_type {};
template <>
struct twinrun::NeverSend<Pinned> : std::true_type {};
static_assert(twinrun::Send<Handle> && twinrun::Send<std::vector<Parcel>> && twinrun::Send<net::TcpStream>);
static_assert(!twinrun::Send<Pinned> && !twinrun::Send<int*>);
static_assert(twinrun::Shared<Table> && twinrun::Shared<twinrun::Mutex<int>> && !twinrun::Shared<int>);

struct NextId {
  using Answer = int;
};

twinrun::Global<std::string> visitors("visitors");
twinrun::Lazy<std::size_t> lucky([] { return twinrun::choose(100); });
twinrun::TaskLocal<int> visits(10);

// Runs `body(0)` to `body(count - 1)`, each in a task of its own.
void together(int count, const std::function<void(int)>& body) {
  twinrun::scope([&](Scope& tasks) {
    for (int i = 0; i < count; ++i) tasks.spawn([&body](int index) { body(index); }, i);
  });
}

void steady() {
  const std::vector<int> numbers = {1, 2, 3, 4};
  const std::vector<double> parts = twinrun::parallel::map(numbers, [](int n) { return n / 8.0; });
  const auto add_square = [](int total, int n) { return total + n * n; };
  print("parallel", twinrun::parallel::reduce(parts, 0.0),
        twinrun::parallel::fold(numbers, 0, add_square, std::plus()));
  print("blocking", twinrun::blocking([] { return 1; }));
  print("blocking", twinrun::blocking_cancellable([] { return 2; }).value());

  auto [out, in] = twinrun::channel<Parcel>(1);
  print(in.try_recv().error());
  out.try_send({1}).value();
  print(out.try_send({2}).error());
  out.close();
  print(in.recv()->weight);
  print(in.recv().error(), twinrun::Error::timed_out, twinrun::Verdict::deadlock);

  twinrun::RawMutex raw;
  try {
    raw.unlock();
  } catch (const twinrun::Panic&) {
    print("misuse panics");
  }
  const twinrun::ForeignCallback callback;
  twinrun::print_line(twinrun::globals().at(0).name);
}

void channels() {
  auto [sender, numbers] = twinrun::channel<int>(1);
  auto [words, spoken] = twinrun::channel<std::string>(0);
  std::string heard;
  together(4, [&](int i) {
    if (i < 2) {
      for (int n = 0; n < 2; ++n) sender.send(10 * i + n).value();
    } else if (i == 2) {
      words.send("word").value();
    } else {
      for (int n = 0; n < 5; ++n) {
        heard += *twinrun::select(twinrun::on_recv(numbers, [](Result<int> got) { return std::to_string(*got); }),
                                  twinrun::on_recv(spoken, [](Result<std::string> got) { return *got; }),
                                  twinrun::after(1h, [] { return std::string("late"); }));
        heard += ',';
      }
    }
  });
  print("select", heard,
        *twinrun::select(twinrun::on_send(sender, 7, [](Result<>) { return "sent"; }),
                         twinrun::otherwise([] { return "full"; })));

  auto [spare, unused] = twinrun::channel<int>(1);
  std::optional<int> into;
  int value = 8;
  const twinrun::Selected chosen = *twinrun::Select().on_recv(numbers, into).on_send(spare, value).after(1s).wait();
  print("arm", chosen.arm, chosen.closed, into.value_or(-1));
}

void locks() {
  twinrun::Mutex<std::string> order;
  twinrun::Condvar changed;
  twinrun::RwLock<int> shared(1);
  twinrun::Semaphore permits(2);
  twinrun::Atomic<int> count;
  together(3, [&](int i) {
    permits.acquire(i == 0 ? 2 : 1).value();
    shared.with_mut([&](int& n) { n = 3 * n + i; }).value();
    const int seen = **shared.read_lock();
    permits.release(i == 0 ? 2 : 1);
    int expected = count.load();
    const bool swapped = count.compare_exchange(expected, expected + 10);
    count.fetch_add(1);
    const bool free = order.try_lock().has_value();

    auto guard = order.lock().value();
    *guard += static_cast<char>('a' + i);
    changed.notify_all();
    changed.wait(guard, [](const std::string& all) { return all.size() == 3; }).value();
    guard.unlock();
    print("locks", i, seen, swapped, free);
  });
  print("order", *order.with([](const std::string& all) { return all; }));
  print("count", count.exchange(0));

  twinrun::RawMutex raw;
  twinrun::RawRwLock raw_shared;
  together(2, [&](int i) {
    raw_shared.read_lock().value();
    raw.lock().value();
    count.store(i);
    changed.notify_one();
    raw.unlock();
    raw_shared.read_unlock();
  });
  print("last", count.load());
}

void time_and_cancellation() {
  const auto start = twinrun::now();
  auto [out, in] = twinrun::channel<int>(1);
  together(2, [&](int i) {
    if (i == 0) {
      twinrun::sleep(1ms * twinrun::choose(5)).value();
      out.send(1).value();
    } else {
      const Result<int> got = twinrun::timeout(2ms, [&] { return in.recv(); });
      print("in time", got.has_value());
    }
  });
  print("nanoseconds", std::chrono::nanoseconds(twinrun::now() - start).count());

  twinrun::scope([](Scope& tasks) {
    auto& turns = tasks.make<twinrun::Atomic<int>>(0);
    const twinrun::Task<int> counter = tasks.spawn({.name = "counter", .priority = twinrun::Priority::low}, [&turns] {
      while (!twinrun::cancelled()) turns.fetch_add(1);
      twinrun::shield([] { return twinrun::sleep(1ms); }).value();
      return turns.load();
    });
    for (int i = 0; i < 3; ++i) twinrun::yield();
    counter.cancel();
    print("turns", counter.join());
    tasks.cancel();
    print(twinrun::sleep(1h).error());
  });

  try {
    together(2, [](int i) { throw std::runtime_error("task " + std::to_string(i)); });
  } catch (const std::runtime_error& error) {
    print("first", error.what(), "then", twinrun::other_failures().at(0).message);
  }
  twinrun::scope(
      [](Scope& tasks) { print(tasks.spawn([] { throw std::runtime_error("joined"); }).join_or().error().message); });
}

void effects_and_statics() {
  twinrun::serve<NextId>([last = 0](NextId) mutable { return ++last; },
                         [] {
                           together(2, [](int i) {
                             *visits += i;
                             visitors.with_mut([&](std::string& all) { all += std::to_string(i); }).value();
                             const std::size_t number = *lucky;
                             print("id", i, twinrun::perform(NextId()), number, visits.get());
                           });
                         });
  twinrun::handle<twinrun::effects::Sleep>(
      [](twinrun::effects::Sleep sleep) {
        print("skipped", sleep.duration.count());
        return Result<>();
      },
      [] { twinrun::sleep(1us).value(); });
  print("visitors", **visitors.lock());
}

void suspension() {
  const twinrun::TaskHandle first = twinrun::this_task();
  twinrun::scope([&](Scope& tasks) {
    const auto sleeper = tasks.spawn({.domain = 1, .stack_size = 256 << 10}, [&first] {
      twinrun::suspend();
      print("woken in", twinrun::current_domain());
      twinrun::roam(0);
      twinrun::resume(first);
    });
    twinrun::set_priority(twinrun::Priority::high);
    twinrun::grant_budget(8);
    twinrun::Waker(sleeper).wake();
    print("waking");
    twinrun::suspend();
  });
}

// Reads to the end of the stream, and shows how the bytes were cut.
std::string pieces(const net::Stream& stream) {
  std::string all;
  std::array<char, 32> buffer{};
  for (;;) {
    const twinrun::IoResult<std::size_t> count = stream.read(buffer);
    if (!count) return all + (count.error() == std::errc::connection_reset ? "reset" : "error");
    if (*count == 0) return all + "end";
    all.append(buffer.data(), *count) += '|';
  }
}

// Each end reads all that it is sent before it closes.
void streams() {
  const auto listener = net::TcpListener::bind("127.0.0.1", 8000).value();
  together(2, [&](int i) {
    if (i == 0) {
      const net::TcpStream stream = listener.accept().value();
      net::Reader reader(stream);
      const std::string line = reader.read_line().value();
      stream.write_all(line + reader.read_exact(3).value()).value();
    } else {
      const auto stream = net::TcpStream::connect("localhost", listener.port()).value();
      stream.set_nodelay(true).value();
      stream.write_all("hello\nabc").value();
      stream.shutdown_write().value();
      print("tcp", stream.peer_address(), pieces(stream));
    }
  });

  const auto local = net::UnixListener::bind("@shop").value();
  together(2, [&](int i) {
    if (i == 0) return print("unix", pieces(local.accept().value()));
    net::UnixStream::connect("@shop").value().write_all("over the counter").value();
  });

  const auto [left, right] = net::UnixStream::pair().value();
  const std::size_t written = left.write("a pair").value();
  left.close();
  std::array<char, 8> buffer{};
  const net::TransferResult read = right.read_exact(buffer);
  print("pair", written, read.error() == twinrun::Error::closed, read.error().transferred);
}

void datagrams() {
  const auto from = net::UdpSocket::bind("127.0.0.1", 0).value();
  const auto to = net::UdpSocket::bind(*net::Address::parse("127.0.0.1", 9000)).value();
  std::string heard;
  together(2, [&](int i) {
    if (i == 0) {
      for (const char* text : {"a", "b", "c", "d", "e", "long"}) from.send_to(text, to.local_address()).value();
      return;
    }
    std::array<char, 2> buffer{};
    while (const twinrun::IoResult<net::Received> got = twinrun::timeout(1s, [&] { return to.recv_from(buffer); })) {
      heard.append(buffer.data(), got->size) += got->truncated ? "+" : "";
    }
  });
  print("udp", heard);
}

void faults() {
  net::simulate({.short_transfers = true,
                 .delay = 5ms,
                 .buffer_size = 8,
                 .resets = true,
                 .refusals = true,
                 .datagram_faults = true,
                 .hosts = {{"db", "127.0.0.2"}}});
  const net::Address address = net::resolve("db", 5432).value().at(0);
  print(address.to_string(), address.is_ipv4(), net::resolve("other", 1).error() == net::ResolveError::not_found);
  const auto listener = net::TcpListener::bind(address).value();
  for (int attempt = 0; attempt < 4; ++attempt) {
    const auto client = net::TcpStream::connect(address);
    if (!client) {
      print("refused", client.error() == std::errc::connection_refused);
      continue;
    }
    const net::TcpStream server = listener.accept().value();
    together(2, [&](int i) {
      if (i == 0) return print("faulty", pieces(server));
      if (client->write_all("0123456789")) client->close();
    });
  }
  datagrams();
}

int main(int count, char** words) {
  if (count == 2 && std::string_view(words[1]) == "--steady") {
    twinrun::run(steady);
    return 0;
  }
  if (std::getenv("TWINRUN_SEED") == nullptr) return 2;

  twinrun::run({.stack_size = 512 << 10, .domains = 2}, [] {
    for (const auto part :
         {channels, locks, time_and_cancellation, effects_and_statics, suspension, streams, datagrams, faults})
      part();
    print("choice", twinrun::choose(1000));
  });
  const twinrun::Config bare{.runtime = twinrun::Runtime::p2, .workers = 1, .seed = 5, .fixed_stacks = 4};
  twinrun::run(bare, [] { together(3, [](int i) { print("bare", i); }); });
  try {
    twinrun::run([] { twinrun::suspend(); });
  } catch (const twinrun::Deadlock&) {
    twinrun::run(steady);
  }
}
