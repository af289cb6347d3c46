// Stops in the debugger while its tasks wait for each other.
#include <chrono>
#include <csignal>
#include <tuple>

#include <twinrun/twinrun.hpp>

using namespace std::chrono_literals;
using namespace twinrun;

[[gnu::noinline]] void withdraw(Mutex<int>& account, int amount) {
  if (const auto balance = account.lock()) **balance -= amount;
  print("withdrew", amount);
}

[[gnu::noinline]] void stop_here() {
  std::raise(SIGTRAP);
  print("went on");
}

int main(int count, char** /*arguments*/) {
  run({.workers = 1, .stack_size = 64 << 10}, [count] {
    Mutex<int> account(100);
    account.set_name("account");
    scope([&](Scope& tasks) {
      const auto held = account.lock();
      tasks.spawn({.name = "teller"}, [&] { return withdraw(account, 69 + count), 0; });
      tasks.spawn([] { std::ignore = sleep(1h); });
      RwLock<int> rates;
      const auto written = rates.lock();
      Latch opened(1);
      opened.set_name("opened");
      scope([&](Scope& more) {
        more.spawn({.name = "clerk"}, [&] { std::ignore = rates.read_lock(); });
        more.spawn({.name = "guest"}, [&] { std::ignore = opened.wait(); });
        std::ignore = sleep(100ms);
        stop_here();
        tasks.cancel();
      });
    });
  });
}
