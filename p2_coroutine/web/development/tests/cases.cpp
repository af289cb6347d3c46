// Programs for test_web.py. The first argument names one, and what it prints is checked there.
#include <emscripten/emscripten.h>

#include <array>
#include <functional>
#include <iostream>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include <twinrun/net.hpp>
#include <twinrun/twinrun.hpp>
#include <twinrun/web.hpp>

namespace {

using namespace twinrun;
using namespace std::chrono_literals;
using emscripten::val;

val evaluate(const char* script) { return val::global("eval")(val(script)); }

void print_error_of(const std::function<void()>& body) try {
  body();
  std::cout << "no error\n";
} catch (const std::exception& error) {
  std::cout << error.what() << '\n';
}

void promises() {
  print(web::await(evaluate("new Promise((done) => setTimeout(done, 5, 7))"))->as<int>());
  print(web::await(val("no promise"))->as<std::string>());
  print_error_of([] { std::ignore = web::await(evaluate("Promise.reject(new Error('on purpose'))")); });
  const val late = evaluate("new Promise((done, fail) => { globalThis.failLate = fail; })");
  print(timeout(5ms, [&] { return web::await(late); }).error());
  // The next wait has the same address, and must not get what was meant for the last.
  print(timeout(1h, [] {
          return web::await(evaluate("failLate(1); new Promise((done) => setTimeout(done, 5, 8))"));
        })->as<int>());
}

std::optional<Waker> waker;

void callback() {
  waker.emplace();
  val::global("setTimeout")(val::module_property("_wake"), 5);
  suspend();
  print("woken");
}

/// Each loop ends only when a timer of the host has fired.
void responsive() {
  const auto ends = channel<int>(1);
  for (const auto& operation : std::initializer_list<std::function<void()>>{
           [] { yield(); }, [] { std::ignore = cancelled(); }, [] { std::ignore = sleep(0s); },
           [&] { ends.first.send(0).value(), ends.second.recv().value(); },
           [] { scope([](Scope& tasks) { tasks.spawn([] {}); }); }, [] { std::ignore = web::await(val(0)); }}) {
    evaluate("globalThis.hasFired = false; setTimeout(() => hasFired = true, 1)");
    while (!val::global("hasFired").as<bool>()) operation();
  }
  print("the host ran");
}

void refusals() {
  print_error_of([] { std::ignore = net::TcpListener::bind("127.0.0.1", 0); });
  print_error_of([] { blocking([] {}); });
  print_error_of([] { std::ignore = net::wait_readable(0); });
  print_error_of([] { SignalListener({2}); });
  print_error_of([] { dump_tasks(); });
  print_error_of([] { run([] {}); });
}

void ten_thousand() {
  constexpr int count = 10'000;
  Latch all_wait(count);
  int sum = 0;
  scope([&](Scope& tasks) {
    for (int own = 1; own <= count; ++own) {
      tasks.spawn([&, own] {
        const volatile int kept = own;
        all_wait.arrive_and_wait().value();
        sum += kept;
      });
    }
  });
  print(sum);
}

[[gnu::noinline]] int fill_shadow_stack(int depth) {
  std::array<volatile char, 4096> frame;
  frame.front() = 1;
  return depth < 0 ? 0 : fill_shadow_stack(depth + 1) + frame.front();
}

[[gnu::noinline]] unsigned fill_engine_stack(unsigned depth) {
  static volatile unsigned deepest = 0;
  deepest = depth == 0 ? 0 : fill_engine_stack(depth + 1);
  return deepest;
}

void in_deep_task(const std::function<void()>& body) {
  scope([&](Scope& tasks) { tasks.spawn({.name = "deep"}, [&] { body(); }); });
}

/// Neither task can be unwound after the verdict.
void stubborn() {
  scope([](Scope& tasks) {
    tasks.spawn([] { std::shared_ptr<void>(nullptr, [](void*) { suspend(); }); });
    std::ignore = Semaphore(0).acquire();
    while (true) {
      try {
        yield();
      } catch (...) {  // NOLINT(bugprone-empty-catch): on purpose
      }
    }
  });
}

}  // namespace

extern "C" EMSCRIPTEN_KEEPALIVE void wake() {
  print_error_of([] { yield(); });
  waker->wake();
}

int main(int /*count*/, char** words) {
  const std::map<std::string, std::function<void()>> cases = {
      {"promises", promises},
      {"callback", callback},
      {"responsive", responsive},
      {"refusals", refusals},
      {"ten_thousand", ten_thousand},
      {"shadow_overflow", [] { in_deep_task([] { print(fill_shadow_stack(0)); }); }},
      {"engine_overflow", [] { in_deep_task([] { print(fill_engine_stack(1)); }); }},
      {"stubborn", stubborn},
      {"forgotten", [] { std::ignore = web::await(evaluate("Promise.race([])")); }},
      {"exit", [] { print("leaving"), std::exit(3); }},
  };
  // Twice, so that the first must have left the runtime fit for use.
  for (int round = 0; round < 2; ++round) print_error_of([&] { run(cases.at(words[1])); });
}
