#include "stage.hpp"

#include <unistd.h>

#include <algorithm>
#include <future>
#include <utility>

#include <twinrun/launch/execute.hpp>

#include "audit/leftovers.hpp"
#include "calls/exits.hpp"
#include "interception.hpp"
#include "restart/program_heap.hpp"
#include "subject/services.hpp"

namespace twinrun::internals {
namespace {

constexpr const char* every_run_ends = "every run ends";

plain::Heap& heap_of_prepared_engine() {
  plain::own_code = std::ranges::find(plain::modules(), plain::Module::Role::twinrun, &plain::Module::role)->code;
  launch::instrumentation = [](const auto& runtime, const auto& settings, detail::FunctionRef<void()> body) {
    return plain::ControlledRun::execute(plain::ControlledRun::Extent::whole_program, runtime, settings, body);
  };
  plain::ProcessState::get();
  return plain::program_heap();
}

std::string rule_behind(Verdict verdict) {
  if (verdict == Verdict::deadlock || verdict == Verdict::livelock) return every_run_ends;
  return verdict == Verdict::race ? "the runtime has no data race" : "";
}

}  // namespace

/// Passes on another strategy's decisions, and shows the auditor each moment at which every thread waits.
class Stage::Watch final : public detail::Strategy {
 public:
  Watch(Stage& stage, detail::Strategy& source) : stage_(stage), source_(source) {}

  void begin(const detail::World& world) override { source_.begin(world); }
  std::size_t pick(const detail::World& world) override try {
    const auto is_timer = [](const detail::Step& step) { return step.op == trace::Op::timer; };
    if (std::ranges::all_of(world.enabled(), is_timer)) stage_.auditor_->observe_standstill();
    return source_.pick(world);
  } catch (Violation& violation) {
    stage_.violation_ = std::move(violation);
    return abandon;
  }
  std::size_t choose(const detail::World& world, const detail::Choice& choice) override {
    return source_.choose(world, choice);
  }
  void end(const detail::World& world) override { source_.end(world); }

 private:
  Stage& stage_;
  detail::Strategy& source_;
};

Stage& Stage::get() {
  static Stage& stage = *new Stage;
  return stage;
}

Stage::Stage() : snapshot_(heap_of_prepared_engine()) { close_range(STDERR_FILENO + 1, ~0U, 0); }

Performance Stage::perform(const Setup& setup, const detail::Seeded& seeded, TransitionCounts& counts,
                           const Workload& workload) {
  setup_ = setup;
  counts_ = &counts;
  steps_at_last_look_.reset();
  Watch watch(*this, *seeded.strategy);
  detail::Settings settings{.seeded = seeded, .memory_checks = {.weak_memory = has_weak_memory}};
  settings.seeded.strategy = &watch;
  settings.seeded.pinned = false;
  Performance result{launch::execute(Runtime::p2, settings, [&] { run_main_thread(workload); }).execution};
  snapshot_.restore();
  close_range(STDERR_FILENO + 1, ~0U, 0);
  services::is_interruption_pending = false;

  Verdict& verdict = result.execution.outcome.verdict;
  if (std::optional<Violation> violation = std::exchange(violation_, std::nullopt)) {
    verdict = violation->verdict;
    result.execution.message = std::move(violation->message);
    result.rule = std::move(violation->rule);
  } else if (verdict == Verdict::inconclusive && !result.execution.message.empty()) {
    verdict = Verdict::illegal;
    result.rule = "the runtime waits only for what the run can bring about";
  } else {
    result.rule = rule_behind(verdict);
  }
  if (seeded.traced) result.history = auditor_->history();
  return result;
}

void Stage::run_main_thread(const Workload& workload) {
  plain::Thread& self = *plain::running;
  {
    const plain::RunningAs twinrun(nullptr);
    // The engine's runtime has installed its own handler by now, and this one must come before it.
    if (!std::exchange(catches_crashes_, true)) plain::catch_crashes();
    plain::catch_termination();
    begin_audit(self.run);
  }
  workload.run(setup_);
  const plain::RunningAs twinrun(nullptr);
  if (self.run.others_are_alive()) fail(self, {Verdict::hang, every_run_ends, "a thread outlived the run"});
  if (std::string left = describe_leftovers(self.run, workload.may_leak); !left.empty())
    fail(self, {Verdict::illegal, "a run gives back all that it took", std::move(left)});
  self.run.end(self, Verdict::pass);
}

void Stage::require_steps(plain::Thread& self) {
  const std::uint64_t steps = self.run.controller().steps_taken();
  if (std::exchange(steps_at_last_look_, steps) == steps)
    fail(self, {Verdict::hang, every_run_ends, "a thread goes round a loop that no other can end"});
}

void Stage::fail(plain::Thread& self, Violation violation) {
  const Verdict verdict = violation.verdict;
  if (!self.task.run->over()) violation_ = std::move(violation);
  self.run.end(self, verdict);
}

void Stage::rehearse(detail::FunctionRef<void()> work) {
  setup_ = {};
  // The subject's variables of this thread could not be put back.
  std::future<void> done = std::async(std::launch::async, work);
  done.wait();
  snapshot_.restore();
  done.get();
}

}  // namespace twinrun::internals
