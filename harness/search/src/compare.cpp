#include <algorithm>
#include <cctype>
#include <map>
#include <ranges>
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

/// Gives the objects of `events` the names that they have in `model`, as far as the two use them one for one.
void take_object_names(trace::Trace& events, const trace::Trace& model) {
  std::map<std::string, std::string_view> new_names;
  std::map<std::string_view, std::string> old_names;
  for (std::size_t at = 0; at < std::min(events.size(), model.size()); ++at) {
    std::string& ours = events[at].object;
    const std::string& theirs = model[at].object;
    if (!ours.contains('#') || !theirs.contains('#')) continue;
    if (new_names.try_emplace(ours, theirs).first->second != theirs) return;
    if (old_names.try_emplace(theirs, ours).first->second != ours) return;
    ours = theirs;
  }
}

/// Nothing if the two runs agree. A function's static object is made in one run only. In the others it has another
/// name, and so have the objects that its maker went on to make, which alone is no difference.
std::optional<Divergence> divergence_of(const trace::Execution& first, const trace::Execution& second) {
  if (first.events == second.events && first.outcome == second.outcome) return std::nullopt;
  Divergence divergence{first, second};
  if (!std::ranges::equal(std::views::keys(first.labels), std::views::keys(second.labels))) {
    take_object_names(divergence.first.events, second.events);
  }
  if (divergence.first.events == second.events && first.outcome == second.outcome) return std::nullopt;
  return divergence;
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
    if (auto divergence = divergence_of(traced, follow(program, schedule).execution)) return divergence;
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

    Recorder recorder(*seeded.strategy);
    trace::Execution p2 = run_on(Runtime::p2, recorder);
    const bool is_cut_off = p2.outcome.verdict == Verdict::inconclusive || p2.endless;
    if (is_cut_off) return p2;
    Follower follower(recorder.schedule());
    const trace::Execution p1 = run_on(Runtime::p1, follower);
    std::optional<Divergence> between = divergence_of(p1, p2);
    if (!between) return p2;

    divergence = std::move(between);
    Verdict verdict = Verdict::mismatch;
    for (unsigned repeat = 0; repeat < 2 * repeats_before_blame && verdict == Verdict::mismatch; ++repeat) {
      const bool on_p1 = repeat < repeats_before_blame;
      auto within = divergence_of(on_p1 ? p1 : p2, run_on(on_p1 ? Runtime::p1 : Runtime::p2, follower));
      if (!within) continue;
      divergence = std::move(within);
      verdict = Verdict::nondeterministic;
    }
    p2.outcome.verdict = verdict;
    p2.message.clear();
    p2.place = {};
    p2.remark.clear();
    p2.waiting.clear();
    return p2;
  };
  return program;
}

}  // namespace twinrun::search
