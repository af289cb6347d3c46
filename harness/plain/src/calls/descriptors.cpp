// Calls on descriptors. A thread may wait for a local one. A wait for any other is refused, with the call's name.
#include "descriptors.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <ranges>
#include <span>

namespace twinrun::plain {
namespace {

using namespace std::chrono_literals;
using std::chrono::nanoseconds;

/// One object stands for all descriptors. So a read comes after every earlier write, to whichever it was.
SyncObject& all_descriptors(Interception& from) {
  ControlledRun& run = from.run();
  SyncObject* known = run.sync_objects.find(&run.descriptors);
  return known ? *known : run.sync_objects.add(&run.descriptors, "descriptors", from.where());
}

/// Brings the timers up to the present, and gives it.
nanoseconds fire_due_timers(Interception& from) {
  from.run().controller().touch_everything();
  const nanoseconds now = from.run().controller().now().time_since_epoch();
  from.run().descriptors.fire_timers(now);
  return now;
}

nanoseconds later_by(nanoseconds time, nanoseconds delay) { return time + std::min(delay, nanoseconds::max() - time); }

/// The call must follow with no step between, since the threads that this wakes look again at their next one.
void announce_change(Interception& from) {
  from.run().controller().touch_everything();
  from.clock().release(all_descriptors(from).released);
  wake_waiters(from, all_descriptors(from).waiters);
}

/// Gives the first result of `look` that is not 0, or 0 when the time has run out.
int await_ready(Interception& from, const char* call, Op op, Timeout timeout, detail::FunctionRef<bool()> are_local,
                detail::FunctionRef<int()> look) {
  SyncObject& descriptors = all_descriptors(from);
  for (Timeout deadline;;) {
    Operation looking(from, op, &descriptors);
    looking.step_always();
    const nanoseconds now = fire_due_timers(from);
    if (timeout && !deadline) deadline = later_by(now, *timeout);
    if (const int ready = look(); ready != 0) {
      from.clock().acquire(descriptors.released);
      return looking.record(), ready;
    }
    if (deadline && now >= *deadline) {
      looking.record(Status::empty);
      break;
    }
    if (!are_local()) from.refuse(call, would_block);
    Timeout until = from.run().descriptors.next_due();
    if (deadline && (!until || *deadline < *until)) until = deadline;
    looking.wait(descriptors.waiters, until ? Timeout(*until - now) : std::nullopt);
  }
  if (timeout == 0ns) yield_step(from);  // The caller may be asking in a loop.
  return 0;
}

Timeout timeout_of(int milliseconds) { return milliseconds < 0 ? std::nullopt : Timeout(milliseconds * 1ms); }
Timeout timeout_of(const timespec* time) { return time ? Timeout(duration_of(*time)) : std::nullopt; }
timespec timespec_of(nanoseconds time) { return {time / 1s, (time % 1s).count()}; }

int await_poll(Interception& from, const char* call, std::span<pollfd> asked, Timeout timeout) {
  const auto is_local = [&](pollfd each) { return each.fd < 0 || from.run().descriptors.is_self_contained(each.fd); };
  return await_ready(
      from, call, Op::wait, timeout, [&] { return std::ranges::all_of(asked, is_local); },
      [&] { return poll(asked.data(), asked.size(), 0); });
}

int await_epoll(Interception& from, const char* call, int epoll, epoll_event* events, int most, Timeout timeout) {
  return await_ready(
      from, call, Op::wait, timeout, [&] { return from.run().descriptors.is_self_contained(epoll); },
      [&] { return epoll_wait(epoll, events, most, 0); });
}

int await_select(Interception& from, const char* call, int count, std::array<fd_set*, 3> sets, Timeout timeout) {
  std::array<fd_set, 3> asked{};
  for (std::size_t at = 0; at < sets.size(); ++at) asked[at] = sets[at] ? *sets[at] : fd_set{};
  const auto is_local = [&](int descriptor) {
    return from.run().descriptors.is_self_contained(descriptor) ||
           std::ranges::none_of(asked, [&](const fd_set& set) { return FD_ISSET(descriptor, &set); });
  };
  const auto look = [&] {
    for (std::size_t at = 0; at < sets.size(); ++at) {
      if (sets[at]) *sets[at] = asked[at];
    }
    timeval none{};
    return ::select(count, sets[0], sets[1], sets[2], &none);
  };
  const auto are_local = [&] {
    return std::ranges::all_of(std::views::iota(0, std::min(count, FD_SETSIZE)), is_local);
  };
  return await_ready(from, call, Op::wait, timeout, are_local, look);
}

int note_local(const Interception& from, int descriptor) {
  if (from && descriptor >= 0) from.run().descriptors.add(descriptor);
  return descriptor;
}

int note_local_pair(const Interception& from, int result, const int* ends) {
  if (result == 0) note_local(from, ends[0]), note_local(from, ends[1]);
  return result;
}

LocalDescriptors::Timer& timer_of(Interception& from, const char* call, int descriptor) {
  LocalDescriptors::Timer* timer = from.run().descriptors.find_timer(descriptor);
  if (!timer) from.refuse(call, "its descriptor is not one that timerfd_create gave in this run");
  return *timer;
}

itimerspec setting_of(const LocalDescriptors::Timer& timer, nanoseconds now) {
  return {.it_interval = timespec_of(timer.interval), .it_value = timespec_of(timer.due.value_or(now) - now)};
}

}  // namespace

void step_to_change(Interception& from, Op op) {
  Operation changing(from, op, &all_descriptors(from));
  changing.step();
  changing.record();
  announce_change(from);
}

void before_transfer(Interception& from, const char* call, Op op, int descriptor, int flags) {
  const short events = op == Op::write ? POLLOUT : POLLIN;
  const auto may_wait = [&] { return (flags & MSG_DONTWAIT) == 0 && (fcntl(descriptor, F_GETFL) & O_NONBLOCK) == 0; };
  const auto can_go_on = [&] { return is_ready(descriptor, events); };
  const auto is_local = [&] { return from.run().descriptors.contains(descriptor); };
  if (is_local()) {
    await_ready(from, call, op, may_wait() ? Timeout() : 0ns, is_local, can_go_on);
    if (!can_go_on()) return;
    from.clock().acquire(all_descriptors(from).released);
    return announce_change(from);
  }
  if (op == Op::write) return announce_change(from);  // It may be a copy of a local one.
  if (may_wait() && !can_go_on()) from.refuse(call, would_block);
  ++from.thread().progress;
  from.run().controller().touch_everything();
  from.clock().acquire(all_descriptors(from).released);
}

extern "C" {

// clang-format off
int pipe(int ends[2]) noexcept { return note_local_pair(Interception(), REAL(pipe)(ends), ends); }
int pipe2(int ends[2], int flags) noexcept { return note_local_pair(Interception(), REAL(pipe2)(ends, flags), ends); }
int eventfd(unsigned count, int flags) noexcept { return note_local(Interception(), REAL(eventfd)(count, flags)); }
int epoll_create(int size) noexcept { return note_local(Interception(), REAL(epoll_create)(size)); }
int epoll_create1(int flags) noexcept { return note_local(Interception(), REAL(epoll_create1)(flags)); }
// clang-format on

int socketpair(int family, int type, int protocol, int ends[2]) noexcept {
  const Interception from;
  return note_local_pair(from, REAL(socketpair)(family, type, protocol, ends), ends);
}

int close(int descriptor) {
  if (Interception from; from) {
    from.run().descriptors.contains(descriptor) ? step_to_change(from, Op::close) : announce_change(from);
    from.run().descriptors.remove(descriptor);
  }
  return REAL(close)(descriptor);
}

int shutdown(int descriptor, int how) noexcept {
  if (Interception from; from) step_to_change(from, Op::shutdown);
  return REAL(shutdown)(descriptor, how);
}

FILE* fdopen(int descriptor, const char* mode) noexcept {
  if (Interception from; from && from.run().descriptors.contains(descriptor)) {
    from.refuse("fdopen on a pipe or a socket of its own", "twinrun cannot see a stream's reads and writes");
  }
  return REAL(fdopen)(descriptor, mode);
}

int epoll_ctl(int epoll, int change, int descriptor, epoll_event* event) noexcept {
  Interception from;
  if (from) step_to_change(from, Op::write);
  const int result = REAL(epoll_ctl)(epoll, change, descriptor, event);
  if (from && result == 0) from.run().descriptors.watch(epoll, descriptor, change != EPOLL_CTL_DEL);
  return result;
}

int epoll_wait(int epoll, epoll_event* events, int most, int timeout) {
  Interception from;
  if (!from) return REAL(epoll_wait)(epoll, events, most, timeout);
  return await_epoll(from, "epoll_wait", epoll, events, most, timeout_of(timeout));
}

int epoll_pwait(int epoll, epoll_event* events, int most, int timeout, const sigset_t* signals) {
  Interception from;
  if (!from) return REAL(epoll_pwait)(epoll, events, most, timeout, signals);
  return await_epoll(from, "epoll_pwait", epoll, events, most, timeout_of(timeout));
}

int poll(pollfd* asked, nfds_t count, int timeout) {
  Interception from;
  return from ? await_poll(from, "poll", {asked, count}, timeout_of(timeout)) : REAL(poll)(asked, count, timeout);
}

int ppoll(pollfd* asked, nfds_t count, const timespec* timeout, const sigset_t* signals) {
  Interception from;
  if (!from) return REAL(ppoll)(asked, count, timeout, signals);
  return await_poll(from, "ppoll", {asked, count}, timeout_of(timeout));
}

int select(int count, fd_set* in, fd_set* out, fd_set* errors, timeval* timeout) {
  Interception from;
  if (!from) return REAL_AS(decltype(::select), "select")(count, in, out, errors, timeout);
  return await_select(from, "select", count, {in, out, errors},
                      timeout ? Timeout(duration_of({timeout->tv_sec, timeout->tv_usec * 1000})) : std::nullopt);
}

int pselect(int count, fd_set* in, fd_set* out, fd_set* errors, const timespec* timeout, const sigset_t* signals) {
  Interception from;
  if (!from) return REAL(pselect)(count, in, out, errors, timeout, signals);
  return await_select(from, "pselect", count, {in, out, errors}, timeout_of(timeout));
}

int timerfd_create(clockid_t clock, int flags) noexcept {
  const Interception from;
  if (!from) return REAL(timerfd_create)(clock, flags);
  static_assert(int{TFD_NONBLOCK} == EFD_NONBLOCK && int{TFD_CLOEXEC} == EFD_CLOEXEC);
  const int descriptor = REAL(eventfd)(0, flags);
  if (descriptor >= 0) from.run().descriptors.add_timer(descriptor, clock);
  return descriptor;
}

int timerfd_settime(int descriptor, int flags, const itimerspec* setting, itimerspec* before) noexcept {
  Interception from;
  if (!from) return REAL(timerfd_settime)(descriptor, flags, setting, before);
  step_to_change(from, Op::write);
  LocalDescriptors::Timer& timer = timer_of(from, "timerfd_settime", descriptor);
  const nanoseconds now = fire_due_timers(from);
  const itimerspec replaced = setting_of(timer, now);
  if (eventfd_t unread = 0; is_ready(descriptor, POLLIN)) eventfd_read(descriptor, &unread);
  const nanoseconds value = duration_of(setting->it_value);
  const nanoseconds delay = (flags & TFD_TIMER_ABSTIME) != 0 ? time_until(from, timer.clock, setting->it_value) : value;
  timer.due = value == 0ns ? std::nullopt : Timeout(later_by(now, delay));
  timer.interval = duration_of(setting->it_interval);
  if (before) *before = replaced;
  return 0;
}

int timerfd_gettime(int descriptor, itimerspec* setting) noexcept {
  Interception from;
  if (!from) return REAL(timerfd_gettime)(descriptor, setting);
  *setting = setting_of(timer_of(from, "timerfd_gettime", descriptor), fire_due_timers(from));
  return 0;
}

}  // extern "C"

}  // namespace twinrun::plain
