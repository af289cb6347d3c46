#include <algorithm>
#include <cctype>
#include <utility>

#include <twinrun/search/hunt.hpp>

namespace twinrun::search {
namespace {

/// A body that tosses a coin repeats itself this often on both runtimes once in 65,536 times.
constexpr unsigned repeats_before_blame = 8;

/// Numbers and addresses go, and with them a few letters.
std::string without_values(std::string message) {
  std::erase_if(message, [](unsigned char letter) { return std::isxdigit(letter) != 0 || letter == '-'; });
  return message;
}

bool waits_only_as(const trace::Execution& original, const trace::Execution& other, bool by_place) {
  return std::ranges::all_of(other.waiting, [&](const trace::Waiting& waiting) {
    return waiting.op == trace::Op::end_scope || std::ranges::any_of(original.waiting, [&](const auto& known) {
             return known.op == waiting.op && (!by_place || known.place == waiting.place);
           });
  });
}

}  // namespace

bool same_failure(const trace::Execution& original, const trace::Execution& other, bool by_place) {
  if (original.outcome.verdict != other.outcome.verdict) return false;
  if (original.outcome.verdict == Verdict::livelock) return true;
  if (original.outcome.verdict == Verdict::deadlock) return waits_only_as(original, other, by_place);
  if (by_place && (original.place.line != 0 || other.place.line != 0)) return original.place == other.place;
  return without_values(original.message) == without_values(other.message);
}

std::string transcript(const trace::Execution& execution) {
  std::string text = trace::to_string(execution.events);
  for (const std::string& line : execution.outcome.output) text += "output " + trace::quote(line) + "\n";
  // Only a Follower that could not go on abandons a run that is compared.
  if (execution.outcome.verdict == Verdict::inconclusive) return text + "(cannot take the next step)\n";
  return text.append("verdict ").append(to_string(execution.outcome.verdict)).append("\n");
}

std::optional<Divergence> find_divergence(const Program& program, const Schedule& schedule,
                                          const trace::Execution& traced, unsigned times) {
  for (; times > 0; --times) {
    trace::Execution again = follow(program, schedule).execution;
    if (again.events != traced.events || again.outcome != traced.outcome) return Divergence{traced, std::move(again)};
  }
  return std::nullopt;
}

Program on_both_runtimes(Program program, std::optional<Divergence>& divergence, bool migrate) {
  program.execute = [execute = std::move(program.execute), &divergence, migrate](Runtime, detail::Seeded seeded) {
    const auto run_on = [&](Runtime runtime, detail::Strategy& strategy) {
      seeded.strategy = &strategy;
      seeded.traced = true;
      // One seed serves for all schedules, so that a schedule alone repeats a mismatch.
      seeded.migration_seed = migrate && runtime == Runtime::p2 ? std::optional<std::uint64_t>(1) : std::nullopt;
      return execute(runtime, seeded);
    };
    const auto differ = [](const trace::Execution& left, const trace::Execution& right) {
      return left.events != right.events || left.outcome != right.outcome;
    };

    Recorder recorder(*seeded.strategy);
    trace::Execution p2 = run_on(Runtime::p2, recorder);
    const bool is_cut_off = p2.outcome.verdict == Verdict::inconclusive || p2.endless;
    if (is_cut_off) return p2;
    Follower follower(recorder.schedule());
    const trace::Execution p1 = run_on(Runtime::p1, follower);
    if (!differ(p1, p2)) return p2;

    divergence = {p1, p2};
    Verdict verdict = Verdict::mismatch;
    for (unsigned repeat = 0; repeat < 2 * repeats_before_blame && verdict == Verdict::mismatch; ++repeat) {
      const bool on_p1 = repeat < repeats_before_blame;
      trace::Execution again = run_on(on_p1 ? Runtime::p1 : Runtime::p2, follower);
      if (!differ(on_p1 ? p1 : p2, again)) continue;
      divergence = {on_p1 ? p1 : p2, std::move(again)};
      verdict = Verdict::nondeterministic;
    }
    p2.outcome.verdict = verdict;
    p2.message.clear();
    p2.place = {};
    p2.waiting.clear();
    return p2;
  };
  return program;
}

}  // namespace twinrun::search
