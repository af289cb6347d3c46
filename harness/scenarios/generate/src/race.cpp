#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "draft.hpp"

namespace twinrun::generate {
namespace {

/// The parts of a race that depend on its object.
struct RaceObject {
  std::string before;                  ///< Run first by `main`, so that the waiters have to block.
  std::vector<std::string> waits;      ///< Each sets `r`, and may use the waiter's own number `x`.
  std::vector<std::string> serves;     ///< Each completes a wait without blocking, and may set `mine`.
  std::string frees;                   ///< Completes every wait, if anything but cancellation can.
  std::string leftovers = "left = 0";  ///< Sets `left` to what is still in the object.
};

std::string channel_leftovers() { return "left = try_recv(c); next = try_recv(c); print(next)"; }

RaceObject receivers(Draft& draft) {
  draft.let("c", draft.one_of({"channel(0)", "channel(1)", "channel(2)"}));
  return {.waits = {"r = recv(c)", "r = recv(c)", "select { r = recv(c) { } }",
                    "select { r = recv(c) { }; after(1) { r = timed_out } }"},
          .serves = {"mine = try_send(c, 71)", "mine = try_send(c, 72)",
                     "select { mine = send(c, 73) { }; default { mine = full } }"},
          .frees = "close(c)",
          .leftovers = channel_leftovers()};
}

RaceObject senders(Draft& draft) {
  const int capacity = draft.below(3);
  draft.let("c", fmt::format("channel({})", capacity));
  RaceObject contest{.waits = {"r = send(c, x)", "r = send(c, x)", "select { r = send(c, x) { } }",
                               "select { r = send(c, x) { }; after(1) { r = timed_out } }"},
                     .serves = {"mine = try_recv(c)", "select { mine = recv(c) { }; default { mine = empty } }"},
                     .frees = "close(c)",
                     .leftovers = channel_leftovers()};
  for (int slot = 0; slot < capacity; ++slot) contest.before += fmt::format("send(c, {}); ", 70 + slot);
  return contest;
}

RaceObject selectors(Draft& draft) {
  draft.let("c", draft.one_of({"channel(0)", "channel(1)"}));
  draft.let("d", "channel(0)");
  return {.waits = {"select { r = recv(c) { }; r = send(d, x) { } }", "select { r = recv(d) { }; r = send(c, x) { } }",
                    "select { r = send(d, x) { }; r = recv(d) { }; r = recv(c) { } }"},
          .serves = {"mine = try_send(c, 71)", "mine = try_recv(d)", "mine = try_send(d, 72)", "close(d)"},
          .frees = "close(c)",
          .leftovers = "left = try_recv(c)"};
}

RaceObject acquirers(Draft& draft) {
  draft.let("s", "semaphore(0)");
  return {.waits = {"r = acquire(s)", "r = acquire(s)", "r = acquire(s); release(s)"},
          .serves = {"release(s)"},
          .leftovers = "left = timeout(1) { acquire(s) }"};
}

/// One that wants more than there is holds up the others, until it is served or gives up.
RaceObject unequal_acquirers(Draft& draft) {
  draft.let("s", draft.one_of({"semaphore(1)", "semaphore(1)", "semaphore(0)"}));
  return {.waits = {"r = acquire(s, 2)", "r = acquire(s)", "r = acquire(s, 4 - x)", "r = acquire(s, 2); release(s, 2)"},
          .serves = {"release(s)", "release(s, 2)", "release(s, 3)", "release(s, 0)"},
          .leftovers = "left = timeout(1) { acquire(s, 2) }"};
}

RaceObject condition_waiters(Draft& draft) {
  draft.let("m", "mutex()");
  draft.let("cv", "condvar()");
  return {.waits = {"with(m) { r = wait(cv, m) }", "lock(m); r = catch wait(cv, m); unlock(m)"},
          .serves = {"notify_one(cv)", "notify_one(cv)", "shield { with(m) { notify_one(cv) } }", "notify_all(cv)"},
          .leftovers = "left = try_lock(m)"};
}

RaceObject lockers(Draft& draft) {
  draft.let("m", "mutex()");
  return {.before = "lock(m)",
          .waits = {"r = with(m) { }", "r = lock(m)", "r = try_lock(m)"},
          .serves = {"mine = catch unlock(m)"},
          .leftovers = "left = try_lock(m)"};
}

RaceObject readers_and_writers(Draft& draft) {
  draft.let("l", "rwlock()");
  const std::string kind = draft.one_of({"", "read_"});
  return {.before = kind + "lock(l)",
          .waits = {"r = with(l) { }", "r = read_lock(l)", "r = lock(l)", "r = read_lock(l); read_unlock(l)"},
          .serves = {fmt::format("mine = catch {}unlock(l)", kind)},
          .leftovers = "left = catch with(l) { }"};
}

constexpr auto contests =
    std::to_array({receivers, senders, acquirers, condition_waiters, receivers, senders, unequal_acquirers,
                   condition_waiters, selectors, lockers, readers_and_writers});

const std::string& any_of(Draft& draft, const std::vector<std::string>& texts) {
  return texts[draft.below(static_cast<int>(texts.size()))];
}

std::string waiter(Draft& draft, const RaceObject& contest, bool timed) {
  const std::string& wait = any_of(draft, contest.waits);
  if (timed) return draft.function("waiter", fmt::format("r = timed_out; timeout(1) {{ {} }}; return r", wait));
  if (!draft.chance(15)) return draft.function("waiter", wait + "; return r");
  return draft.function("waiter", fmt::format("r = 0; catch scope {{ {} }}; return r", wait));
}

}  // namespace

std::string write_race(Draft& draft) {
  enum Interruption : std::uint8_t { cancel_task, cancel_scope, timer, closing, failure };
  const RaceObject contest = contests.at(draft.below(contests.size()))(draft);
  const auto how = std::to_array({cancel_task, cancel_task, cancel_scope, timer, closing, failure}).at(draft.below(6));
  const int waiters = draft.chance(45) ? (draft.chance(15) ? 3 : 2) : 1;

  std::string body;
  std::string report = "print(mine, left";
  std::string joins;
  for (int index = 0; index < waiters; ++index) {
    const std::string name = waiter(draft, contest, how == timer && index == 0);
    body += fmt::format("t{} = spawn {}({}); ", index, name, draft.fresh());
    joins += fmt::format("r{0} = join(t{0}); ", index);
    report += fmt::format(", r{}", index);
  }
  // A pause makes it likelier that the waiters have blocked by the time the race starts.
  body += draft.one_of({"", "yield(); ", "sleep(1); "});

  std::vector<std::string> moves{any_of(draft, contest.serves)};
  if (draft.chance(25)) moves.push_back(any_of(draft, contest.serves));
  std::string interruption = "cancel(t0)";
  if (how == cancel_scope) interruption = "cancel()";
  if (how == timer) interruption.clear();
  if (how == closing && !contest.frees.empty()) interruption = contest.frees;
  if (how == failure) interruption = fmt::format("spawn {}(0)", draft.function("failing", "panic(x)"));
  moves.insert(draft.chance(35) ? moves.end() : moves.begin(), interruption);
  for (const std::string& move : moves) body += move + "; ";

  // Whoever is still blocked has to be let go.
  const bool all_interrupted = how == cancel_scope || how == failure || (how == closing && !contest.frees.empty());
  if (waiters > 1 && !all_interrupted && !draft.chance(10)) {
    body += !contest.frees.empty() && draft.chance(50) ? contest.frees : "cancel()";
  }
  return draft.finish(fmt::format("mine = 0; {}; {}scope {{ {} }}; {}{}; {})", contest.before,
                                  how == failure ? "catch " : "", body, joins, contest.leftovers, report));
}

}  // namespace twinrun::generate
