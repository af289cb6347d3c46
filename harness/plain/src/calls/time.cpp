// Clocks and sleeps, in virtual time.
#include <sys/time.h>
#include <unistd.h>

#include <ctime>

#include "../interception.hpp"

namespace twinrun::plain {
namespace {

using namespace std::chrono_literals;
using std::chrono::nanoseconds;

nanoseconds time_on(Interception& from, clockid_t clock) {
  from.run().controller().touch_everything();
  return origin_of(clock) + from.run().controller().now().time_since_epoch();
}

nanoseconds read_clock(Interception& from, clockid_t clock) {
  // Only steps move the clock, and a loop may be waiting for it.
  constexpr std::uint32_t most_reads_between_steps = 4;
  if (++from.thread().clock_reads_since_step > most_reads_between_steps && from.thread().unsteered == 0)
    yield_step(from);
  ++from.thread().progress;
  return time_on(from, clock);
}

int sleep_for(Interception& from, nanoseconds duration) {
  Operation sleeping(from, Op::sleep, nullptr);
  sleeping.step_always();
  detail::WaitQueue alone;
  sleeping.wait(alone, duration);
  return 0;
}

}  // namespace

// The calendar's is the start of the year 2020.
nanoseconds origin_of(clockid_t clock) {
  if (clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE || clock == CLOCK_TAI) return 1'577'836'800s;
  return clock == CLOCK_PROCESS_CPUTIME_ID || clock == CLOCK_THREAD_CPUTIME_ID ? 0h : 24h;
}

nanoseconds duration_of(const timespec& time) {
  constexpr time_t longest = 9'000'000'000;
  if (time.tv_sec < 0) return 0ns;
  return time.tv_sec < longest ? time.tv_sec * 1s + time.tv_nsec * 1ns : nanoseconds::max();
}

nanoseconds time_until(Interception& from, clockid_t clock, const timespec& deadline) {
  return std::max(duration_of(deadline) - time_on(from, clock), 0ns);
}

extern "C" {

int clock_gettime(clockid_t clock, timespec* time) noexcept {
  Interception from;
  if (!from) return REAL(clock_gettime)(clock, time);
  const nanoseconds now = read_clock(from, clock);
  *time = {now / 1s, (now % 1s).count()};
  return 0;
}

int timespec_get(timespec* time, int base) noexcept {
  return base == TIME_UTC && pass_to(clock_gettime, CLOCK_REALTIME, time) == 0 ? base : 0;
}

int gettimeofday(timeval* time, void* zone) noexcept {
  Interception from;
  if (!from) return REAL(gettimeofday)(time, zone);
  const nanoseconds now = read_clock(from, CLOCK_REALTIME);
  *time = {now / 1s, now % 1s / 1us};
  return 0;
}

time_t time(time_t* copy) noexcept {
  Interception from;
  if (!from) return REAL(time)(copy);
  const time_t now = read_clock(from, CLOCK_REALTIME) / 1s;
  if (copy) *copy = now;
  return now;
}

clock_t clock() noexcept {
  Interception from;
  return from ? read_clock(from, CLOCK_PROCESS_CPUTIME_ID) / 1us : REAL(clock)();
}

int nanosleep(const timespec* duration, timespec* left) {
  Interception from;
  return from ? sleep_for(from, duration_of(*duration)) : REAL(nanosleep)(duration, left);
}

int clock_nanosleep(clockid_t clock, int flags, const timespec* time, timespec* left) {
  Interception from;
  if (!from) return REAL(clock_nanosleep)(clock, flags, time, left);
  return sleep_for(from, (flags & TIMER_ABSTIME) != 0 ? time_until(from, clock, *time) : duration_of(*time));
}

int usleep(useconds_t duration) {
  Interception from;
  return from ? sleep_for(from, duration * 1us) : REAL(usleep)(duration);
}

}  // extern "C"

}  // namespace twinrun::plain

// Outside twinrun's namespace, which has a `sleep` of its own.
extern "C" unsigned sleep(unsigned duration) {
  twinrun::plain::Interception from;
  return from ? twinrun::plain::sleep_for(from, std::chrono::seconds(duration)) : REAL(sleep)(duration);
}
