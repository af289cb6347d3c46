// Usage: web_bench WORKLOAD COUNT. It prints the nanoseconds for each operation, and the resident bytes at the most.
// workloads.mjs does the same with JavaScript's async functions.
#include <emscripten/val.h>

#include <chrono>
#include <iostream>
#include <map>
#include <string>

#include <twinrun/twinrun.hpp>

namespace {

using namespace twinrun;

void yields(int count) {
  constexpr int tasks = 100;
  scope([&](Scope& all) {
    for (int made = 0; made < tasks; ++made) {
      all.spawn([&] {
        for (int turn = 0; turn < count / tasks; ++turn) yield();
      });
    }
  });
}

void spawns(int count) {
  constexpr int batch = 100;
  for (int done = 0; done < count; done += batch) {
    scope([](Scope& all) {
      for (int made = 0; made < batch; ++made) all.spawn([] {});
    });
  }
}

void pingpong(int count) {
  const auto pings = channel<int>(0);
  const auto pongs = channel<int>(0);
  scope([&](Scope& all) {
    all.spawn([&] {
      for (int round = 0; round < count; ++round) pongs.first.send(pings.second.recv().value()).value();
    });
    for (int round = 0; round < count; ++round) pings.first.send(round).value(), pongs.second.recv().value();
  });
}

void hold(int count) {
  Latch all_wait(count);
  scope([&](Scope& all) {
    for (int made = 0; made < count; ++made) all.spawn([&] { all_wait.arrive_and_wait().value(); });
  });
}

}  // namespace

int main(int /*count*/, char** words) {
  const std::map<std::string, void (*)(int)> workloads = {
      {"yield", yields}, {"spawn", spawns}, {"pingpong", pingpong}, {"hold", hold}};
  const int count = std::stoi(words[2]);
  const auto start = std::chrono::steady_clock::now();
  run([&] { workloads.at(words[1])(count); });
  const std::chrono::duration<double, std::nano> took = std::chrono::steady_clock::now() - start;
  const auto usage = emscripten::val::global("process").call<emscripten::val>("resourceUsage");
  std::cout << took.count() / count << ' ' << usage["maxRSS"].as<long>() * 1024LL << '\n';
}
