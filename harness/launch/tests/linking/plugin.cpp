#include <twinrun/twinrun.hpp>

namespace {

/// Tasks that change threads all the time, and check that each stays itself.
bool tasks_keep_their_identity() {
  constexpr int task_count = 8;
  constexpr int rounds = 50;
  twinrun::TaskLocal<int> own_number;
  twinrun::Mutex<int> confirmed;
  twinrun::scope([&](twinrun::Scope& tasks) {
    for (int number = 0; number < task_count; ++number) {
      tasks.spawn([&, number] {
        *own_number = number;
        for (int round = 0; round < rounds; ++round) {
          twinrun::roam(round % 2);
          if (*own_number == number) ++*confirmed.lock().value();
        }
      });
    }
  });
  return *confirmed.lock().value() == task_count * rounds;
}

}  // namespace

extern "C" bool plugin_works() {
  using enum twinrun::Runtime;
  return twinrun::run({.runtime = p1, .domains = 2}, tasks_keep_their_identity) &&
         twinrun::run({.runtime = p2, .domains = 2}, tasks_keep_their_identity) &&
         twinrun::run({.runtime = p2, .seed = 1, .domains = 2}, tasks_keep_their_identity);
}
