#include "watchdog.hpp"

#include <algorithm>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <utility>

namespace twinrun::workers {
namespace {

Seconds cpu_time_of(pid_t process) {
  clockid_t clock{};
  timespec time{};
  if (clock_getcpuclockid(process, &clock) == 0) clock_gettime(clock, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

/// Whether some thread is ready to run (R), waits for a disk (D), or is held by a debugger (t).
bool is_held_up(pid_t process) {
  std::error_code error;
  std::filesystem::directory_iterator thread("/proc/" + std::to_string(process) + "/task", error);
  for (; !error && thread != std::filesystem::directory_iterator(); thread.increment(error)) {
    std::string stat;
    std::getline(std::ifstream(thread->path() / "stat"), stat);
    const std::size_t name_end = stat.rfind(") ");
    if (name_end != std::string::npos && std::string_view("RDt").contains(stat[name_end + 2])) return true;
  }
  return false;
}

}  // namespace

Seconds Watchdog::silence(std::uint64_t beats) {
  const auto now = std::chrono::steady_clock::now();
  if (now - looked_ < watch_interval) return silence_;
  // After a long gap, such as Ctrl-Z, nothing is known about most of it.
  const Seconds elapsed = std::min<Seconds>(now - std::exchange(looked_, now), 2 * watch_interval);
  const Seconds earlier_cpu_time = std::exchange(cpu_time_, std::max(cpu_time_, cpu_time_of(process_)));
  if (beats != std::exchange(beats_, beats)) return silence_ = {};
  return silence_ += is_held_up(process_) ? std::min(elapsed, cpu_time_ - earlier_cpu_time) : elapsed;
}

}  // namespace twinrun::workers
