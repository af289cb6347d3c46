// All that the subject calls in the helper.
#include "subject/services.hpp"

#include <fmt/format.h>

#include <optional>
#include <random>
#include <string>
#include <utility>

#include <twinrun/platform/second_build.hpp>

#include "calls/descriptors.hpp"
#include "interception.hpp"
#include "platform/pages.hpp"
#include "probes.hpp"
#include "spinning.hpp"
#include "stage.hpp"

namespace twinrun::internals {
namespace {

using plain::Caller;
using plain::Interception;

struct Interruption {
  const plain::Thread* sender;
  detail::FunctionRef<void()> handler;
  plain::VectorClock before{};
  plain::VectorClock after{};
  bool is_done = false;
};
Interruption* interruption = nullptr;

/// A probe outside the search is of a seeded run, which has no auditor.
template <class... Facts>
void tell_auditor(const Facts&... facts) {
  const Interception from(Caller{});
  if (!from) return;
  std::optional<Violation> broken;
  try {
    Stage::get().auditor().observe(facts...);
  } catch (Violation& violation) {
    broken = std::move(violation);
  }
  if (broken) Stage::get().fail(from.thread(), std::move(*broken));
}

void run_handler(Interception& from) {
  Interruption& taken = *interruption;
  services::is_interruption_pending = false;
  from.clock().acquire(taken.before);
  {
    const plain::RunningAs subject(&from.thread());
    taken.handler();
  }
  from.clock().release(taken.after);
  taken.is_done = true;
}

}  // namespace

namespace services {

constinit bool is_interruption_pending = false;

void fail(std::string_view promise, std::string_view message) {
  const Interception from(Caller{});
  Stage::get().fail(from.thread(), {Verdict::illegal, std::string(promise), std::string(message)});
}

std::size_t pick(std::size_t options) {
  Interception from;
  plain::Operation picking(from, trace::Op::choose, nullptr);
  picking.step_always();
  const std::size_t picked = from.run().controller().choose({detail::Choice::Kind::value, options});
  picking.record([&] { return std::to_string(picked); });
  return picked;
}

bool is_time_patient() { return Stage::get().setup().timers == detail::Timers::patient; }
bool is_under_search() { return plain::running != nullptr; }

void begin_audit() {
  const Interception from(Caller{});
  Stage::get().begin_audit(from.run());
}

void interrupt(detail::FunctionRef<void()> handler) {
  Interception from;
  Interruption sent{&from.thread(), handler};
  from.clock().release(sent.before);
  interruption = &sent;
  is_interruption_pending = true;
  plain::yield_step(from);
  if (is_interruption_pending) run_handler(from);
  while (!sent.is_done) plain::yield_step(from);
  from.clock().acquire(sent.after);
}

void take_interruption() {
  if (Interception from(Caller{}); from && &from.thread() != interruption->sender) run_handler(from);
}

void look_for_steps() {
  if (const Interception from(Caller{}); from) Stage::get().require_steps(from.thread());
}

void adopt_descriptor(int descriptor) {
  if (const Interception from(Caller{}); from) from.run().descriptors.add(descriptor);
}

void announce_transfer() {
  if (Interception from; from) plain::step_to_change(from, trace::Op::connect);
}

std::string_view unique_word() {
  const Interception as_helper(Caller{});
  static const std::string word = fmt::format("{:08x}", std::random_device()());
  return word;
}

std::span<std::byte> stack_memory() {
  constexpr std::size_t size = std::size_t{64} << 30;
  constexpr std::uintptr_t address = 0x1800'0000'0000;
  static std::byte* const start = plain::reserve_pages(size, address);
  return {start, size};
}

}  // namespace services
}  // namespace twinrun::internals

namespace twinrun::detail {

using internals::Stage;

Fault planted_fault() noexcept { return Stage::get().fault; }

bool second_build::has_small_sizes() noexcept { return Stage::get().setup().sizes == internals::Setup::Sizes::small; }

bool second_build::has_one_thread() noexcept { return plain::running && plain::running->run.has_one_task(); }

void second_build::await_change() noexcept {
  plain::Interception from;
  from ? plain::pause_spin(from) : sync::yield_thread();
}

std::uint64_t second_build::draw() noexcept {
  const plain::Interception from(plain::Caller{});
  constexpr std::size_t seeds = 64;
  return from ? from.run().controller().choose({Choice::Kind::seed, seeds}) : sync::entropy(0);
}

void second_build::report_broken(const char* invariant) noexcept {
  if (plain::running) internals::tell_auditor(std::string_view(invariant));
  sync::invariant_broken(invariant);
}

}  // namespace twinrun::detail

namespace twinrun::p2 {

using internals::tell_auditor;

void observe(Milestone milestone, const Coroutine& task, const Domain& domain) {
  tell_auditor(milestone, task, domain);
}
void observe(const TaskState& task, State from, State to) { tell_auditor(task, from, to); }
void observe(const Domain& domain) { tell_auditor(domain); }
void observe(const Schedulable& task, const Handback& handback) { tell_auditor(task, handback); }
void observe(const Schedulable& task) { tell_auditor(task); }
void observe(const Timer& timer, bool is_armed) { tell_auditor(timer, is_armed); }
void observe(const Poller& poller) { tell_auditor(poller); }

}  // namespace twinrun::p2
