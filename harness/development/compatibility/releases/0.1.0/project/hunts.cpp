// Tests that fail under some schedule. A token belongs to a TWINRUN_TEST's name and line, so no line here may move.
#include <array>
#include <chrono>
#include <cstdlib>
#include <iostream>
#include <map>
#include <stdexcept>
#include <string>

#include <twinrun/gtest.hpp>
#include <twinrun/net.hpp>

using namespace std::chrono_literals;
namespace net = twinrun::net;
using twinrun::Scope;

// Shows which schedule ran, and how many did. It takes no step.
void note(const std::string& text) { std::cout << "note: " << text << '\n'; }

int count_twice() {
  twinrun::Atomic<int> count;
  twinrun::scope([&](Scope& tasks) {
    for (int amount = 1; amount <= 2; ++amount) {
      tasks.spawn([&count, amount] {
        const int seen = count.load();
        note(std::to_string(amount) + " saw " + std::to_string(seen));
        count.store(seen + amount);
      });
    }
  });
  return count.load();
}

void lost_update() {
  if (const int total = count_twice(); total != 3) throw std::runtime_error("the total is " + std::to_string(total));
}

void lock_order() {
  twinrun::Mutex<int> first;
  twinrun::Mutex<int> second;
  const auto take = [](const char* name, twinrun::Mutex<int>& outer, twinrun::Mutex<int>& inner) {
    const auto held = outer.lock();
    note(std::string(name) + " holds one");
    const auto also = inner.lock();
  };
  twinrun::scope([&](Scope& tasks) {
    tasks.spawn([&] { take("pay", first, second); });
    tasks.spawn([&] { take("audit", second, first); });
  });
}

void missed_flag() {
  twinrun::Atomic<int> flag;
  twinrun::scope([&](Scope& tasks) {
    tasks.spawn([&] { flag.store(1); });
    const int seen = flag.load();
    note("saw " + std::to_string(seen));
    while (seen == 1 && flag.load() != 0) twinrun::yield();
  });
}

void early_timer() {
  auto [out, in] = twinrun::channel<int>(1);
  twinrun::scope([&](Scope& tasks) {
    tasks.spawn([&] { static_cast<void>(out.send(1)); });
    const bool replied = twinrun::timeout(1h, [&] { return in.recv(); }).has_value();
    note(replied ? "replied" : "gave up");
    if (!replied) throw std::runtime_error("no reply within an hour");
  });
}

void answers() {
  auto [left, from_left] = twinrun::channel<int>(1);
  auto [right, from_right] = twinrun::channel<int>(1);
  left.send(1).value();
  right.send(2).value();
  const auto value = [](twinrun::Result<int> got) { return *got; };
  const std::size_t chosen = twinrun::choose(5);
  const int taken = *twinrun::select(twinrun::on_recv(from_left, value), twinrun::on_recv(from_right, value));
  const std::string both = "chose " + std::to_string(chosen) + " and took " + std::to_string(taken);
  note(both);
  if (chosen == 3 && taken == 2) throw std::runtime_error(both);
}

// The cancellation lands while the task stands before its send, so the send may have passed its check or not.
void entry_check(bool wanted) {
  auto [out, in] = twinrun::channel<int>(1);
  twinrun::scope([&](Scope& tasks) {
    const auto sender = tasks.spawn([&] { return out.send(1).has_value(); });
    sender.cancel();
    const bool early = in.try_recv().has_value();
    const bool sent = sender.join();
    note(std::string(early ? "early, " : "late, ") + (sent ? "sent" : "not sent"));
    if (!early && sent == wanted) throw std::runtime_error(sent ? "sent after the cancellation" : "never sent");
  });
}
void late_send() { entry_check(true); }
void dropped_send() { entry_check(false); }

void short_read() {
  const auto [left, right] = net::UnixStream::pair().value();
  left.write_all("hello").value();
  std::array<char, 8> buffer{};
  const std::size_t count = right.read(buffer).value();
  right.read_exact(std::span(buffer).first(5 - count)).value();
  note("read " + std::to_string(count));
  if (count != 5) throw std::runtime_error("one read gave " + std::to_string(count) + " of 5 bytes");
}

void broken_connection() {
  net::simulate({.resets = true, .refusals = true});
  const auto listener = net::TcpListener::bind("127.0.0.1", 8000).value();
  const auto refused = net::TcpStream::connect(listener.local_address());
  if (refused) return;
  note("refused");
  const auto client = net::TcpStream::connect(listener.local_address());
  if (!client) return;
  const auto server = listener.accept().value();
  if (client->write_all("x") && net::Reader(server).read_exact(1)) return;
  note("reset");
  throw std::runtime_error("refused, and then reset");
}

void overtaken_datagram() {
  net::simulate({.datagram_faults = true});
  const auto socket = net::UdpSocket::bind("127.0.0.1", 9000).value();
  for (const char* text : {"a", "b", "c"}) socket.send_to(text, socket.local_address()).value();
  std::string heard;
  std::array<char, 1> buffer{};
  while (twinrun::timeout(1s, [&] { return socket.recv_from(buffer); })) heard += buffer[0];
  note("heard " + heard);
  if (heard.contains("ba")) throw std::runtime_error("they came as " + heard);
}

TWINRUN_TEST(Hunt, Assertion) { EXPECT_EQ(count_twice(), 3) << "an update was lost"; }
TWINRUN_TEST(Hunt, LostUpdate, .runs = 2000, .seed = 4, .strategy = "pct") { lost_update(); }
TWINRUN_TEST(Hunt, LockOrder, .domains = 2, .stack_size = 256 << 10, .task_limit = 10) { lock_order(); }
TWINRUN_TEST(Hunt, MissedFlag, .step_limit = 2000) { missed_flag(); }
TWINRUN_TEST(Hunt, EarlyTimer, .racing_timers = true) { early_timer(); }
TWINRUN_TEST(Hunt, Answers) { answers(); }
TWINRUN_TEST(Hunt, LateSend) { late_send(); }
TWINRUN_TEST(Hunt, DroppedSend) { dropped_send(); }
TWINRUN_TEST(Hunt, ShortRead) { short_read(); }
TWINRUN_TEST(Hunt, BrokenConnection, .runs = 100'000) { broken_connection(); }
TWINRUN_TEST(Hunt, OvertakenDatagram, .runs = 100'000) { overtaken_datagram(); }

// Gives the token in TOKEN to `twinrun::replay`, with the body of the test that BODY names.
TEST(Library, Replay) {
  const char* name = std::getenv("BODY");
  const char* token = std::getenv("TOKEN");
  ASSERT_TRUE(name != nullptr && token != nullptr);
  const std::map<std::string, void (*)()> bodies = {
      {"Hunt.LostUpdate", lost_update},
      {"Hunt.LockOrder", lock_order},
      {"Hunt.MissedFlag", missed_flag},
      {"Hunt.EarlyTimer", early_timer},
      {"Hunt.Answers", answers},
      {"Hunt.LateSend", late_send},
      {"Hunt.DroppedSend", dropped_send},
      {"Hunt.ShortRead", short_read},
      {"Hunt.BrokenConnection", broken_connection},
      {"Hunt.OvertakenDatagram", overtaken_datagram},
  };
  const twinrun::Finding found = twinrun::replay(token, bodies.at(name));
  std::cout << "verdict: " << to_string(found.verdict) << '\n' << found.report << '\n';
}

TWINRUN_TEST(Passing, Macro, .runs = 20) { EXPECT_GE(count_twice(), 1); }

TEST(Passing, Library) {
  const twinrun::Finding all = twinrun::explore({.strategy = "exhaustive"}, count_twice);
  EXPECT_TRUE(all.verdict == twinrun::Verdict::pass && all.exhausted && all.runs > 1 && all.replay.empty());
  EXPECT_EQ(twinrun::testing::check(twinrun::Search{.runs = 5}, count_twice).verdict, twinrun::parse_verdict("pass"));
  EXPECT_EQ(twinrun::replay("tr1.damaged", count_twice).verdict, twinrun::Verdict::inconclusive);
}
