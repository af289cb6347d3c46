#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <thread>

#include <twinrun/application/errors.hpp>
#include <twinrun/application/relay.hpp>
#include <twinrun/workers/memory_file.hpp>

namespace twinrun::application {
namespace {

using namespace std::chrono_literals;
using reports::CaseResult;
using Legs = std::vector<std::function<CaseResult()>>;

CaseResult goes_on() { return {.runs = 10, .has_next_leg = true}; }
CaseResult ends() { return {.runs = 5}; }
CaseResult fails() {
  return {.verdict = Verdict::deadlock, .runs = 3, .failure = reports::Failure{.searched = {.runs = 3}}};
}
CaseResult crashes() { std::_Exit(EXIT_FAILURE); }
CaseResult meets_a_limit() { throw oracle::LimitExceeded(&oracle::Limits::steps, {}); }
CaseResult never_ends() {
  for (;;) pause();
}

/// Makes one leg end only after the parent has collected another.
class Overtaking {
 public:
  auto first(CaseResult (*leg)()) const {
    return [this, leg] {
      process_.append(std::to_string(getpid()));
      return leg();
    };
  }
  auto second(CaseResult (*leg)()) const {
    return [this, leg] {
      while (process_.size() == 0 || kill(std::stoi(process_.last(process_.size())), 0) == 0) {
        std::this_thread::sleep_for(1ms);
      }
      return leg();
    };
  }

 private:
  workers::MemoryFile process_;
};

std::vector<CaseResult> relay(const std::vector<Legs>& all, unsigned jobs) {
  std::vector<HuntInLegs> hunts;
  hunts.reserve(all.size());
  for (const Legs& legs : all) {
    hunts.push_back({"hunt", legs.size(), [&](std::uint64_t leg, workers::Heartbeat&) { return legs.at(leg)(); }});
  }
  return run_relay(hunts, {.jobs = jobs, .patience = 1h}, [](std::size_t, std::uint64_t) {});
}

TEST(Relay, WhatALaterLegMeetsSoonerDoesNotCount) {
  for (const auto later : {fails, crashes, meets_a_limit}) {
    const Overtaking order;
    const auto results = relay({{goes_on, order.second(fails), order.first(later)}}, 2);
    ASSERT_EQ(results.size(), 1U);
    EXPECT_EQ(results[0].verdict, Verdict::deadlock);
    EXPECT_EQ(results[0].runs, 13U);
    EXPECT_EQ(results[0].failure.value().searched.runs, 13U);
  }
}

TEST(Relay, ItCountsOnceTheLegsBeforeItHavePassed) {
  const Overtaking order;
  const auto results = relay({{order.second(goes_on), order.first(crashes), fails}, {ends}}, 2);
  ASSERT_EQ(results.size(), 1U);
  EXPECT_EQ(results[0].verdict, Verdict::crash);
  EXPECT_THROW(relay({{goes_on, meets_a_limit, fails}}, 3), Undecided);
}

TEST(Relay, ALegBeyondTheLastCountsForNothing) {
  const Overtaking order;
  const auto results = relay({{order.second(ends), order.first(crashes)}, {goes_on, ends}}, 2);
  ASSERT_EQ(results.size(), 2U);
  EXPECT_EQ(results[0].runs, 5U);
  EXPECT_EQ(results[1].runs, 15U);
}

TEST(Relay, AFindingEndsTheLaterLegs) {
  EXPECT_EQ(relay({{fails, never_ends}, {never_ends}}, 3).size(), 1U);
  EXPECT_EQ(waitpid(-1, nullptr, WNOHANG), -1) << "a worker is left";
}

TEST(Relay, KeepsTheCaveatsOfEveryLeg) {
  const auto warns = [] { return CaseResult{.caveats = {"Less was tried."}, .has_next_leg = true}; };
  EXPECT_EQ(relay({{warns, warns, ends}}, 2).at(0).caveats, std::vector<std::string>{"Less was tried."});
}

}  // namespace
}  // namespace twinrun::application
