// What the report of a long failure shows, and that notes and names change no run.
#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <functional>
#include <stdexcept>
#include <string>

#include <twinrun/net.hpp>
#include <twinrun/platform/sanitizers.hpp>
#include <twinrun/testing.hpp>
#include <twinrun/twinrun.hpp>

namespace twinrun {
namespace {

using namespace std::chrono_literals;
using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

std::size_t occurrences(const std::string& text, std::string_view part) {
  std::size_t count = 0;
  for (std::size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

/// The report of the search and that of its replay, each of which must fit on a screen.
std::array<std::string, 2> screens_of(Verdict verdict, const std::function<void()>& body, const Search& search = {}) {
  const Finding found = explore(search, body);
  const Finding again = replay(found.replay, body);
  for (const Finding& finding : {found, again}) {
    EXPECT_EQ(finding.verdict, verdict) << finding.report;
    EXPECT_LE(occurrences(finding.report, "\n"), 50U) << finding.report;
  }
  return {found.report, again.report};
}

struct Shop {
  int tickets = 1;
  int visits = 0;
};

void add_browsers(Scope& tasks, Mutex<Shop>& shop, int browsers, int visits) {
  for (int browser = 0; browser < browsers; ++browser) {
    tasks.spawn({.name = "browser"}, [&shop, visits] {
      for (int visit = 0; visit < visits; ++visit) {
        shop.with_mut([](Shop& state) { note("visit", ++state.visits); }).value();
      }
    });
  }
}

void buy_ticket(Mutex<Shop>& shop) {
  const int left = *shop.with([](const Shop& state) { return state.tickets; });
  note("sees", left, "left");
  if (left > 0) shop.with_mut([](Shop& state) { --state.tickets; }).value();
}

void audit(Mutex<Shop>& shop) {
  if (*shop.with([](const Shop& state) { return state.tickets; }) < 0) throw std::runtime_error("oversold");
}

TEST(Explanation, ShowsBothBuyersAmidOthersWhoShareTheirLock) {
  // TSan takes about a millisecond to make each task, and shrinking makes them thousands of times.
  for (const int browsers : {2, 8, detail::under_tsan ? 10 : 50}) {
    const auto screens = screens_of(Verdict::panic, [browsers] {
      Mutex<Shop> shop;
      shop.set_name("shop");
      scope([&](Scope& tasks) {
        tasks.spawn({.name = "alice"}, [&] { buy_ticket(shop); });
        add_browsers(tasks, shop, browsers / 2, 400 / browsers);
        tasks.spawn({.name = "bob"}, [&] { buy_ticket(shop); });
      });
      scope([&](Scope& tasks) { add_browsers(tasks, shop, browsers, 600 / browsers); });
      scope([&](Scope& tasks) { tasks.spawn({.name = "auditor"}, [&] { audit(shop); }); });
    });
    for (const std::string& screen : screens) {
      EXPECT_THAT(screen,
                  AllOf(ContainsRegex("alice +note: sees 1 left"), ContainsRegex("bob +note: sees 1 left"),
                        ContainsRegex("(alice +lock\\(shop\\).*){2}"), ContainsRegex("(bob +lock\\(shop\\).*){2}"),
                        ContainsRegex("\n\\* +[0-9]+ +(alice|bob) "), HasSubstr("other steps left out"),
                        Not(HasSubstr("browser["))));
    }
    EXPECT_EQ(occurrences(screens[0], "The failure goes away if"), 2U) << screens[0];
  }
}

TEST(Explanation, ShowsBothSalesOfAPoolThatServesOtherRequestsToo) {
  const auto body = [] {
    Mutex<Shop> shop;
    shop.set_name("shop");
    scope([&](Scope& tasks) {
      auto [requests, queued] = channel<int>(8);
      for (int worker = 0; worker < 4; ++worker) {
        tasks.spawn({.name = "worker"}, [&shop, queued] {
          while (const auto request = queued.recv()) {
            if (*request / 2 == 50) buy_ticket(shop);
            shop.with_mut([](Shop& state) { ++state.visits; }).value();
          }
        });
      }
      for (int request = 0; request < 200; ++request) requests.send(request).value();
    });
    audit(shop);
  };
  for (const std::uint64_t seed : {0, 2}) {
    const std::string screen = screens_of(Verdict::panic, body, {.seed = seed})[0];
    EXPECT_THAT(screen, ContainsRegex("( lock\\(shop\\) +[0-9]+ . if \\(left > 0.*){2}"));
    EXPECT_LE(occurrences(screen, " unlock(shop)"), occurrences(screen, " lock(shop)")) << screen;
  }
}

TEST(Explanation, LatchesAndBarriersShowInTheirOwnWords) {
  const auto screens = screens_of(Verdict::deadlock, [] {
    Latch ready(2);
    ready.set_name("ready");
    Barrier phase(2);
    const SignalListener stop({SIGTERM});
    scope([&](Scope& tasks) {
      tasks.spawn([&] { std::ignore = ready.arrive_and_wait(); });
      tasks.spawn([&] { std::ignore = phase.arrive_and_wait(); });
      std::ignore = stop.wait();
    });
  });
  EXPECT_THAT(screens[0], AllOf(HasSubstr("count_down(latch 'ready'), was 2"), HasSubstr("waits for latch 'ready'"),
                                HasSubstr("arrives at barrier ("), HasSubstr("waits for barrier ("),
                                HasSubstr("waits for signal (SIGTERM)"), Not(ContainsRegex("count of|recv|acquire"))));
}

TEST(Explanation, FindsTheTwoRoundsThatRaceInLoopsOfOneLine) {
  const auto screens = screens_of(Verdict::panic, [] {
    Mutex<Shop> shop({.tickets = 150});
    scope([&](Scope& tasks) {
      for (int buyer = 0; buyer < 4; ++buyer) {
        tasks.spawn({.name = "buyer"}, [&] {
          for (int round = 0; round < 100; ++round) buy_ticket(shop);
        });
      }
    });
    audit(shop);
  });
  EXPECT_THAT(screens[0], AllOf(HasSubstr("note: sees 1 left"), HasSubstr("The failure goes away if")));
  EXPECT_THAT(screens[1], HasSubstr("is interrupted after step"));
}

TEST(Explanation, ShowsWhereTheLocksOfADeadlockWereTakenBeforeLongTraffic) {
  const auto screens = screens_of(Verdict::deadlock, [] {
    Mutex<Shop> shop;
    std::array<Mutex<int>, 2> locks;
    locks[0].set_name("east");
    locks[1].set_name("west");
    scope([&](Scope& tasks) {
      add_browsers(tasks, shop, 4, 100);
      for (const std::size_t side : {0, 1}) {
        tasks.spawn({.name = "mover"}, [&, side] {
          const auto held = locks[side].lock();
          for (int round = 0; round < 100; ++round) audit(shop);
          std::ignore = locks[1 - side].lock();
        });
      }
    });
  });
  for (const std::string& screen : screens) {
    EXPECT_THAT(screen, AllOf(ContainsRegex("mover.1. +lock\\(east"), ContainsRegex("mover.2. +lock\\(west"),
                              HasSubstr("times in all"), Not(HasSubstr("browser["))));
  }
}

TEST(Explanation, ShowsTheSignalThatCameTooEarly) {
  const auto screens = screens_of(Verdict::deadlock, [] {
    Mutex<Shop> shop;
    Condvar opened;
    Atomic<bool> is_open(false);
    scope([&](Scope& tasks) {
      tasks.spawn({.name = "customer"}, [&] {
        if (is_open.load()) return;
        auto held = shop.lock().value();
        std::ignore = opened.wait(held);
      });
      tasks.spawn({.name = "keeper"}, [&] {
        is_open.store(true);
        opened.notify_all();
      });
      add_browsers(tasks, shop, 4, 100);
    });
  });
  for (const std::string& screen : screens) {
    EXPECT_THAT(screen, ContainsRegex("customer +load.*keeper +store.*keeper +notify_all.*customer +wait"));
  }
}

TEST(Explanation, MarksTheLoopOfALivelockThatBeginsLate) {
  const auto body = [] {
    Mutex<Shop> shop;
    Atomic<int> turn(0);
    turn.set_name("turn");
    scope([&](Scope& tasks) { add_browsers(tasks, shop, 2, 200); });
    turn.store(3);
    scope([&](Scope& tasks) {
      for (const int own : {1, 2}) {
        tasks.spawn({.name = "spinner"}, [&, own] {
          while (turn.load() != own) yield();
        });
      }
    });
  };
  for (const std::string& screen : screens_of(Verdict::livelock, body, {.step_limit = 30'000})) {
    EXPECT_THAT(screen, AllOf(HasSubstr("store(turn, 3)"), ContainsRegex("@ +[0-9]+ +spinner.1. +load"),
                              ContainsRegex("@ +[0-9]+ +spinner.2. +load")));
    EXPECT_LE(occurrences(screen, "  load(turn)"), 4U) << screen;
  }
}

TEST(Explanation, ACycleOfWaitsBesideARunningTaskHasATrueHeadline) {
  const auto body = [] {
    Mutex<Shop> shop;
    std::array<Mutex<int>, 2> locks;
    scope([&](Scope& tasks) {
      tasks.spawn({.name = "ticker"}, [] {
        while (sleep(1s)) {
        }
      });
      scope([&](Scope& inner) { add_browsers(inner, shop, 2, 100); });
      scope([&](Scope& inner) {
        for (const std::size_t side : {0, 1}) {
          inner.spawn({.name = "mover"}, [&, side] {
            const auto held = locks[side].lock();
            std::ignore = sleep(1ms);
            std::ignore = locks[1 - side].lock();
          });
        }
      });
    });
  };
  for (const std::string& screen : screens_of(Verdict::deadlock, body, {.step_limit = 30'000})) {
    EXPECT_THAT(screen, AllOf(HasSubstr("in a cycle, while others still run"), HasSubstr("held by mover[1]"),
                              ContainsRegex("[0-9] +mover.2. +lock")));
  }
}

TEST(Explanation, TimeShowsWhereItMoved) {
  const auto screens = screens_of(Verdict::panic, [] {
    scope([](Scope& tasks) {
      tasks.spawn({.name = "late"}, [] {
        std::ignore = sleep(1500ms);
        throw std::runtime_error("too late");
      });
    });
  });
  for (const std::string& screen : screens) {
    EXPECT_THAT(screen, ContainsRegex("1.5 s +late +timer fires"));
    EXPECT_EQ(occurrences(screen, "1.5 s"), 1U) << screen;
  }
}

TEST(Explanation, ShrinkingKeepsOnlyTheFaultThatMatters) {
  const auto body = [] {
    net::simulate({.datagram_faults = true});
    const auto server = net::UdpSocket::bind("127.0.0.1", 0).value();
    const auto client = net::UdpSocket::bind("127.0.0.1", 0).value();
    int payments = 0;
    scope([&](Scope& tasks) {
      tasks.spawn({.name = "server"}, [&] {
        std::array<char, 1> request{};
        while (const auto got = server.recv_from(request)) {
          if (request[0] == 'p' && ++payments == 2) throw std::runtime_error("paid twice");
          std::ignore = server.send_to("k", got->sender);
        }
      });
      for (int round = 0; round < 100; ++round) {
        std::array<char, 1> answer{};
        std::ignore = client.send_to(round == 90 ? "p" : "q", server.local_address());
        std::ignore = timeout(10ms, [&] { return client.recv_from(answer); });
      }
      tasks.cancel();
    });
  };
  for (const std::string& screen : screens_of(Verdict::panic, body, {.strategy = "random"})) {
    EXPECT_EQ(occurrences(screen, "network: "), 1U) << screen;
    EXPECT_THAT(screen,
                AllOf(ContainsRegex("network: the datagram \"p\" to 127.0.0.1:[0-9]+ is doubled"),
                      HasSubstr("\"to 127.0.0.1:"), HasSubstr("\"from 127.0.0.1:"), Not(HasSubstr("timer fires"))));
  }
}

TEST(Explanation, ShrinkingKeepsOnlyTheShortReadThatMatters) {
  const auto body = [] {
    const auto [left, right] = net::UnixStream::pair().value();
    for (int round = 0; round < 60; ++round) {
      std::array<char, 8> buffer{};
      left.write_all("12345678").value();
      std::size_t got = right.read(buffer).value();
      if (round == 50 && got < buffer.size()) throw std::runtime_error("half a message");
      while (got < buffer.size()) got += right.read(buffer).value();
    }
  };
  EXPECT_EQ(occurrences(screens_of(Verdict::panic, body, {.strategy = "random"})[0], "network: "), 1U);
}

TEST(Explanation, ShrinkingKeepsOnlyTheTimeoutThatMatters) {
  const auto body = [] {
    Mutex<int> lock;
    for (int round = 0; round < 8; ++round) {
      const auto done = timeout(1s, [&] { return lock.with([](int value) { return value; }); });
      if (round == 7 && !done) throw std::runtime_error("gave up");
    }
  };
  const auto screens = screens_of(Verdict::panic, body, {.racing_timers = true, .strategy = "random"});
  EXPECT_EQ(occurrences(screens[0], "timer fires"), 1U) << screens[0];
}

/// Uses one object of each type that has `set_name`, and then races.
void use_every_object(bool annotated) {
  Mutex<int> mutex;
  RawMutex raw_mutex;
  RwLock<int> rwlock;
  RawRwLock raw_rwlock;
  Semaphore semaphore(1);
  Condvar condvar;
  Atomic<int> atomic(0);
  Latch latch(1);
  Barrier barrier(1);
  Lazy lazy([] { return 1; });
  auto [sender, receiver] = channel<int>(1);
  auto [other_sender, other_receiver] = channel<int>(1);
  const auto socket = net::UdpSocket::bind("127.0.0.1", 0).value();
  if (annotated) {
    int count = 0;
    const auto name_all = [&](auto&... objects) { (objects.set_name("name" + std::to_string(++count)), ...); };
    name_all(mutex, raw_mutex, rwlock, raw_rwlock, semaphore, condvar, atomic, latch, barrier, lazy, sender,
             other_receiver, socket);
  }
  std::ignore = mutex.lock();
  if (raw_mutex.lock()) raw_mutex.unlock();
  std::ignore = rwlock.lock();
  if (raw_rwlock.lock()) raw_rwlock.unlock();
  semaphore.release();
  condvar.notify_one();
  latch.count_down();
  std::ignore = barrier.arrive_and_wait();
  std::ignore = lazy.get();
  std::ignore = sender.send(1);
  std::ignore = other_sender.send(1);
  std::ignore = socket.send_to("hello", socket.local_address());
  scope([&](Scope& tasks) {
    for (int adder = 0; adder < 2; ++adder) {
      tasks.spawn([&] {
        const int seen = atomic.load();
        if (annotated) note("saw", seen);
        atomic.store(seen + 1);
      });
    }
  });
  if (atomic.load() != 2) throw std::runtime_error("lost");
}

TEST(NotesAndNames, KeepATokenValidAndShowInItsReport) {
  bool annotated = false;
  const auto body = [&] { use_every_object(annotated); };
  const auto hunt = [&] { return explore({}, body); };
  const Finding plain = hunt();
  ASSERT_EQ(plain.verdict, Verdict::panic);
  annotated = true;
  const Finding again = replay(plain.replay, body);
  EXPECT_EQ(again.verdict, Verdict::panic);
  EXPECT_EQ(hunt().replay, plain.replay);
  EXPECT_EQ(occurrences(again.report, "note: saw 0"), 2U) << again.report;
  for (int name = 1; name <= 13; ++name)
    EXPECT_THAT(again.report, ContainsRegex("[(']name" + std::to_string(name) + "[^0-9]"));
}

}  // namespace
}  // namespace twinrun
