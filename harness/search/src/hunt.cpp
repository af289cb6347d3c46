#include <algorithm>
#include <bit>
#include <deque>

#include <twinrun/search/hunt.hpp>
#include <twinrun/strategies/explorer.hpp>

#include "retracer.hpp"

namespace twinrun::search {
namespace {

constexpr std::uint64_t longest_repeated_run = 100'000;
constexpr std::uint64_t runs_near_each_schedule = 16;
/// A small budget goes to saved schedules first. Of a larger one they get half at most.
constexpr std::uint64_t runs_reserved_for_near = 10;

/// Runs 8, 64, 512 and so on, or the last of fewer than 8.
bool is_repeat(std::uint64_t run, std::uint64_t runs) {
  return runs < 8 ? run == runs : run > 1 && std::has_single_bit(run) && std::countr_zero(run) % 3 == 0;
}

class HuntLoop {
 public:
  HuntLoop(const Program& program, const HuntOptions& options) : program_(program), options_(options) {}

  Hunt run() && {
    const auto explorer = strategies::make(options_.strategy, options_.seed);
    retrace();
    explore(*explorer);
    result_.exhausted = !result_.found && explorer->exhausted();
    return std::move(result_);
  }

 private:
  /// Counts the run, if there is to be one.
  bool start_run() {
    if (result_.found || result_.stopped || result_.runs >= options_.runs) return false;
    result_.stopped = result_.runs > 0 && options_.should_stop && options_.should_stop();
    result_.runs += result_.stopped ? 0 : 1;
    return !result_.stopped;
  }

  void judge(const Schedule& schedule, trace::Execution&& execution) {
    if (result_.divergence) execution.outcome.verdict = Verdict::nondeterministic;
    if (!is_failure(execution.outcome.verdict)) return;
    if (result_.divergence || !options_.wanted || options_.wanted(execution)) {
      result_.found = {schedule, std::move(execution)};
    }
  }

  /// The saved schedules take turns, so each is followed once before any gets a second run.
  void retrace() {
    std::deque<Retracer> retracers;
    for (const Schedule& saved : options_.near) {
      retracers.emplace_back(saved, detail::combine(options_.seed, retracers.size()));
    }
    const std::uint64_t count = retracers.size();
    const std::uint64_t runs =
        std::clamp(std::max(options_.runs / 2, runs_reserved_for_near), count, runs_near_each_schedule * count);
    while (result_.runs < runs && start_run()) {
      Retracer& retracer = retracers[(result_.runs - 1) % count];
      Recorder recorder(retracer);
      trace::Execution execution = program_.run(recorder, true);
      retracer.learn(execution.events);
      judge(recorder.schedule(), std::move(execution));
    }
  }

  void explore(strategies::Explorer& explorer) {
    Recorder recorder(explorer);
    const std::uint64_t before = result_.runs;
    std::uint64_t longest = 0;
    while (!explorer.finished() && start_run()) {
      const bool will_repeat = options_.repeats && longest < longest_repeated_run &&
                               is_repeat(result_.runs - before + 1, options_.runs - before);
      trace::Execution execution = program_.run(recorder, will_repeat);
      longest = std::max(longest, execution.steps);

      if (explorer.diverged()) {
        result_.divergence.emplace();
      } else if (will_repeat && execution.outcome.verdict == Verdict::pass && start_run()) {
        result_.divergence = find_divergence(program_, recorder.schedule(), execution, 1);
      }
      judge(recorder.schedule(), std::move(execution));
    }
  }

  const Program& program_;
  const HuntOptions& options_;
  Hunt result_;
};

}  // namespace

Hunt hunt(const Program& program, const HuntOptions& options) { return HuntLoop(program, options).run(); }

}  // namespace twinrun::search
