#include <condition_variable>
#include <cstddef>
#include <mutex>

#include <twinrun/core/live_runs.hpp>
#include <twinrun/core/run.hpp>

#include "debugger_layout.hpp"

namespace twinrun::detail {
namespace {

struct LiveRuns {
  LiveRuns() { publish_layout_for_debugger(all); }

  std::mutex mutex;
  std::condition_variable changed;
  List<LiveRun> all;
  std::size_t count = 0;
};

/// Never destroyed, since a run may still be going on another thread at exit.
LiveRuns& live_runs() {
  static LiveRuns& runs = *new LiveRuns;
  return runs;
}

template <class F>
void change_live_runs(F change) {
  LiveRuns& runs = live_runs();
  std::unique_lock held(runs.mutex);
  change(runs, held);
  runs.changed.notify_all();
}

}  // namespace

LiveRun::LiveRun(Run& listed) : run(&listed), tasks(&listed.cancel_tree().top()) {
  change_live_runs([this](LiveRuns& runs, auto&) {
    runs.all.push_back(*this);
    ++runs.count;
  });
}

LiveRun::~LiveRun() {
  change_live_runs([this](LiveRuns& runs, auto& held) {
    runs.changed.wait(held, [this] { return visitors_ == 0; });
    runs.all.remove(*this);
    --runs.count;
  });
}

// The mutex is free during a visit, since a task may need it while it holds a lock that the visitor waits for.
void LiveRun::for_each(FunctionRef<void(Run&)> visit) {
  LiveRuns& runs = live_runs();
  std::unique_lock held(runs.mutex);
  // Counted, or runs that keep starting could keep this going.
  std::size_t left = runs.count;
  for (LiveRun* each = runs.all.front(); each && left > 0; each = each->next, --left) {
    struct Leave {
      unsigned& visitors;
      std::unique_lock<std::mutex>& held;
      ~Leave() {
        held.lock();
        --visitors;
        live_runs().changed.notify_all();
      }
    } const leave{++each->visitors_, held};
    held.unlock();
    visit(*each->run);
  }
}

bool LiveRun::another_run_moves() const {
  for (const LiveRun* other = live_runs().all.front(); other; other = other->next) {
    if (other == this || other->run->settings().seeded.strategy) continue;
    if (!other->awaits_others_ || other->run->outside_signals().any_held_back()) return true;
  }
  return false;
}

void LiveRun::await_other_runs() {
  std::unique_lock held(live_runs().mutex);
  awaits_others_ = true;
  live_runs().changed.wait(held, [this] { return run->outside_signals().any_held_back() || !another_run_moves(); });
  awaits_others_ = false;
}

void LiveRun::wake_waiting_runs() {
  change_live_runs([](auto&, auto&) {});
}

}  // namespace twinrun::detail
