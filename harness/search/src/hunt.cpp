#include <bit>

#include <twinrun/search/hunt.hpp>
#include <twinrun/strategies/explorer.hpp>

namespace twinrun::search {
namespace {

constexpr std::uint64_t longest_repeated_run = 100'000;

/// Runs 8, 64, 512 and so on, or the last of fewer than 8.
bool is_repeat(std::uint64_t run, std::uint64_t runs) {
  return runs < 8 ? run == runs : run > 1 && std::has_single_bit(run) && std::countr_zero(run) % 3 == 0;
}

}  // namespace

Hunt hunt(const Program& program, const HuntOptions& options) {
  const auto explorer = strategies::make(options.strategy, options.seed);
  Recorder recorder(*explorer);
  Hunt result;
  std::uint64_t longest = 0;
  while (result.runs < options.runs && !explorer->finished()) {
    result.stopped = result.runs > 0 && options.should_stop && options.should_stop();
    if (result.stopped) break;
    ++result.runs;
    const bool will_repeat =
        options.repeats && longest < longest_repeated_run && is_repeat(result.runs + 1, options.runs);
    trace::Execution execution = program.run(recorder, will_repeat);
    longest = std::max(longest, execution.steps);

    if (explorer->diverged()) {
      result.divergence.emplace();
    } else if (will_repeat && execution.outcome.verdict == Verdict::pass) {
      ++result.runs;
      result.divergence = find_divergence(program, recorder.schedule(), execution, 1);
    }
    if (result.divergence) execution.outcome.verdict = Verdict::nondeterministic;
    if (is_failure(execution.outcome.verdict) && (result.divergence || !options.wanted || options.wanted(execution))) {
      result.found = {recorder.schedule(), std::move(execution)};
      return result;
    }
  }
  result.exhausted = explorer->exhausted();
  return result;
}

}  // namespace twinrun::search
