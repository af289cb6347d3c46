// Blocking-style tasks in a page. See index.html.
#include <emscripten/emscripten.h>

#include <chrono>
#include <optional>
#include <string>

#include <twinrun/twinrun.hpp>
#include <twinrun/web.hpp>

namespace {

using emscripten::val;
using namespace std::chrono_literals;

std::optional<twinrun::Waker> stop_button;

void show(const char* id, const std::string& text) {
  val::global("document").call<val>("getElementById", val(id)).set("textContent", text);
}

bool is_prime(unsigned number) {
  for (unsigned factor = 2; factor <= number / factor; ++factor) {
    if (number % factor == 0) return false;
  }
  return true;
}

/// It never waits. `cancelled` is an operation, and that is enough to keep the page responsive.
void count_primes() {
  for (unsigned number = 2, count = 0; !twinrun::cancelled(); ++number) {
    if (is_prime(number) && ++count % 1000 == 0) show("primes", std::to_string(count));
  }
}

void tick() {
  for (int ticks = 1; twinrun::sleep(100ms); ++ticks) show("ticks", std::to_string(ticks));
}

void fetch_own_page() {
  const auto response = twinrun::web::await(val::global("fetch")(val("index.html")));
  if (!response) return;
  if (const auto text = twinrun::web::await(response->call<val>("text")))
    show("fetched", std::to_string((*text)["length"].as<int>()));
}

void give_up_on_a_promise() {
  const val never = val::global("Promise").call<val>("race", val::array());
  if (!twinrun::timeout(200ms, [&] { return twinrun::web::await(never); })) show("forgotten", "given up");
}

}  // namespace

extern "C" EMSCRIPTEN_KEEPALIVE void press_stop() {
  if (stop_button) stop_button->wake();
}

int main() {
  twinrun::run([] {
    twinrun::scope([](twinrun::Scope& tasks) {
      for (const auto work : {count_primes, tick, fetch_own_page, give_up_on_a_promise}) tasks.spawn(work);
      stop_button.emplace();
      show("state", "running");
      twinrun::suspend();
      tasks.cancel();
    });
  });
  show("state", "stopped");
}
