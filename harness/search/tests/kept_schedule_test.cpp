// A saved failure is caught again after edits that add or remove steps on the very objects that it uses.
#include <gmock/gmock.h>

#include <array>
#include <stdexcept>
#include <tuple>
#include <utility>

#include <twinrun/launch/execute.hpp>
#include <twinrun/search/hunt.hpp>
#include <twinrun/twinrun.hpp>

namespace twinrun {
namespace {

enum class QueueEdit : std::uint8_t {
  none,
  lock_first,
  lock_before_check,
  lock_within_race,
  lock_last,
  lock_in_reaper,
  same_atomic,
  longer_loop,
  several,
};

struct LeasedJob {
  int epoch = 0;
  int done = 0;
};
using LeasedJobs = std::array<LeasedJob, 12>;

/// A worker checks its lease and finishes the job under two locks. It fails if the reaper comes between them twice.
void run_leased_jobs(QueueEdit edit) {
  using enum QueueEdit;
  Mutex<LeasedJobs> queue;
  Atomic<int> ticks;
  const auto work = [&](std::size_t first) {
    for (std::size_t job = first; job < 12; job += 3) {
      if (edit == lock_first || edit == several) std::ignore = queue.lock();
      const int epoch = *queue.with_mut([&](LeasedJobs& jobs) { return ++jobs[job].epoch; });
      for (int tick = 0; tick < (edit == longer_loop ? 6 : 5); ++tick) ticks.fetch_add(1);
      if (edit == same_atomic || edit == several) ticks.fetch_add(1);
      if (edit == lock_before_check) std::ignore = queue.lock();
      const bool is_mine = *queue.with([&](const LeasedJobs& jobs) { return jobs[job].epoch == epoch; });
      if (edit == lock_within_race) std::ignore = queue.lock();
      if (is_mine) queue.with_mut([&](LeasedJobs& jobs) { ++jobs[job].done; }).value();
      if (edit == lock_last) std::ignore = queue.lock();
    }
  };
  const auto reap = [&] {
    for (int tick = 0; tick < 20; ++tick) ticks.fetch_add(1);
    for (const std::size_t job : {7, 8}) {
      if (edit == lock_in_reaper || edit == several) std::ignore = queue.lock();
      const auto jobs = queue.lock().value();
      if (LeasedJob& one = (*jobs)[job]; one.epoch > 0 && one.done == 0) one = {one.epoch + 1, 1};
    }
  };
  scope([&](Scope& tasks) {
    for (std::size_t worker = 0; worker < 3; ++worker) tasks.spawn({.name = "worker"}, [&, worker] { work(worker); });
    tasks.spawn({.name = "reaper"}, reap);
  });
  if (*queue.with([](const LeasedJobs& jobs) { return jobs[7].done > 1 && jobs[8].done > 1; }))
    throw std::runtime_error("done twice");
}

search::Program queue_program(QueueEdit edit) {
  return {.execute = [edit](Runtime runtime, const detail::Seeded& seeded) {
    detail::Settings settings;
    settings.workers = 1;
    settings.seeded = seeded;
    return launch::execute(runtime, settings, [edit] { run_leased_jobs(edit); }).execution;
  }};
}

/// Shrunk and with no places, as a replay file has it.
search::Schedule saved_queue_failure(QueueEdit edit) {
  const search::Program program = queue_program(edit);
  const search::Witness found = search::hunt(program, {.runs = 200'000}).found.value();
  search::Witness shrunk = search::shrink(program, found).value();
  for (trace::Event& event : shrunk.execution.events) event.place = {};
  shrunk.schedule.events = std::move(shrunk.execution.events);
  return shrunk.schedule;
}

void expect_caught_again(const search::Schedule& saved, QueueEdit edit) {
  for (std::uint64_t seed = 0; seed < 5; ++seed) {
    EXPECT_TRUE(search::hunt(queue_program(edit), {.runs = 10, .seed = seed, .near = {saved}}).found)
        << "seed " << seed;
  }
}

TEST(KeptSchedule, OutlivesStepsThatAreAddedOrRemovedOnItsOwnObjects) {
  const search::Schedule original = saved_queue_failure(QueueEdit::none);
  for (int number = 1; number <= std::to_underlying(QueueEdit::several); ++number) {
    SCOPED_TRACE("edit " + std::to_string(number));
    const auto edit = static_cast<QueueEdit>(number);
    expect_caught_again(original, edit);
    SCOPED_TRACE("undone");
    expect_caught_again(saved_queue_failure(edit), QueueEdit::none);
  }
}

}  // namespace
}  // namespace twinrun
