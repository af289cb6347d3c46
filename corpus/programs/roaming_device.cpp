// Tasks that roam to a device's domain, wait there for an interrupt from another thread, and reach the rest of the
// program only through effects: one that is served by a task of its own, one that is handled in place, and `sleep`.
#include <atomic>
#include <chrono>
#include <functional>
#include <string>
#include <thread>
#include <vector>

#include <twinrun/twinrun.hpp>

using namespace std::chrono_literals;
using namespace twinrun;

namespace {

constexpr unsigned home_domain = 0;
constexpr unsigned device_domain = 1;
constexpr unsigned ledger_domain = 2;

struct Charge {
  using Answer = unsigned;  ///< The domain in which it was booked.
  int units;
};

struct Calibration {
  using Answer = int;
};

/// A thread stands in for the hardware.
int square_on_device(int input) {
  std::atomic<int> output = 0;
  std::jthread hardware([&output, input, interrupt = Waker()] {
    output = input * input;
    interrupt.wake();
  });
  suspend();
  hardware.join();
  return output;
}

std::string take_reading(int sensor) {
  std::string route = std::to_string(current_domain());
  roam(device_domain);
  route += " > " + std::to_string(current_domain());
  sleep(1h).value();  // for the sensor to warm up
  const int reading = square_on_device(sensor) + perform(Calibration());
  const unsigned booked_in = perform(Charge{reading});
  roam(home_domain);
  route += " > " + std::to_string(current_domain());
  return "read " + std::to_string(reading) + ", went " + route + ", booked in " + std::to_string(booked_in);
}

std::string take_corrected_reading(int sensor) {
  return handle<Calibration>([](Calibration&) { return perform(Calibration()) + 1; },
                             [&] { return take_reading(sensor); });
}

void take_readings() {
  scope([](Scope& tasks) {
    std::vector<Task<std::string>> readings;
    for (int sensor = 1; sensor <= 6; ++sensor) {
      readings.push_back(tasks.spawn(sensor % 2 == 0 ? take_corrected_reading : take_reading, sensor));
    }
    for (Task<std::string>& reading : readings) print(reading.join());
  });
}

}  // namespace

int main() {
  run({.domains = 3}, [] {
    int charged = 0;
    const auto book = [&](Charge& charge) {
      charged += charge.units;
      return current_domain();
    };
    Atomic<int> hours_skipped;
    const auto skip = [&](effects::Sleep& asked) -> Result<> {
      hours_skipped.fetch_add(static_cast<int>(asked.duration / 1h));
      return {};
    };
    serve<Charge>({.name = "ledger", .domain = ledger_domain}, book, [&] {
      handle<effects::Sleep>(skip, [] { handle<Calibration>([](Calibration&) { return 100; }, take_readings); });
    });
    print("charged", charged, "units, and skipped", hours_skipped.load(), "hours");
  });
}
