#include <fmt/format.h>

#include <sstream>

#include <twinrun/application/errors.hpp>
#include <twinrun/application/helper.hpp>
#include <twinrun/application/isolation.hpp>
#include <twinrun/reports/json.hpp>
#include <twinrun/workers/pool.hpp>

namespace twinrun::application {
namespace {

using Words = std::vector<std::string>;

constexpr std::string_view no_mutant = "baseline";
/// The helper has no heartbeat, so it gets the patience of one execution for each batch of this many runs.
constexpr double runs_in_a_batch = 500;
constexpr double batches_for_a_mutant = 10;
constexpr int status_of_bad_input = 2;

/// What the helper printed, or its crash or hang.
std::expected<workers::Ended, reports::Failure> call_helper(workers::ChildProgram call, double batches,
                                                            const std::string& name, const Context& context,
                                                            workers::Heartbeat& heartbeat) {
  using enum workers::Ended::How;
  call.words.insert(call.words.begin(), context.installation.helper());
  workers::Ended ended = workers::run_command(std::move(call), context.patience * batches, heartbeat);
  if (ended.how == threw) throw std::runtime_error(ended.cause);
  if (ended.how == killed) throw std::runtime_error("twinrun-internals " + ended.cause);
  if (ended.how != finished) return std::unexpected(failure_of(ended, name));
  return ended;
}

std::string first_error_of(const workers::Ended& ended) { return ended.errors.substr(0, ended.errors.find('\n')); }

template <class Result>
Result answer_in(const workers::Ended& ended) {
  if (auto result = reports::from_json<Result>(ended.output)) return std::move(*result);
  throw std::runtime_error(fmt::format("twinrun-internals gave no result, and exited with status {}: {}",
                                       ended.exit_status, first_error_of(ended)));
}

Words words_of(const InternalsRequest& request, const Context& context) {
  Words words = {
      "internals", request.subject, "--seed", std::to_string(request.seed), "--runs", std::to_string(request.runs)};
  if (request.preemptions) words.insert(words.end(), {"--preemptions", std::to_string(*request.preemptions)});
  if (!request.replay.empty()) words.insert(words.end(), {"--replay", request.replay});
  if (!context.mutant.empty()) words.insert(words.end(), {"--mutant", context.mutant});
  return words;
}

Words asking_for_json(Words words) {
  words.emplace_back("--json");
  return words;
}

/// The helper knows every program and file by its absolute path.
Words adapted(Words command, const Context& context) {
  for (std::size_t at = 0; at < command.size(); ++at) {
    if (!command[at].starts_with('/')) continue;
    command[at] = at == 0 ? context.program_word(command[at]) : context.file_word(command[at]);
  }
  return command;
}

/// A fault may well crash the helper, and is then caught. But the watchdog cannot tell a hang from a hunt that is
/// merely long, so it catches nothing.
reports::MutantResult mutant_stopped_by(reports::Failure failure, const std::string& name) {
  if (failure.verdict == Verdict::hang) {
    return {.name = name, .undecided = "the watchdog stopped the hunt; --hang-after sets how long to wait"};
  }
  const std::string by(to_string(failure.check));
  return {.name = name, .killed = true, .by = by, .runs = 1, .failure = std::move(failure)};
}

Piece mutant_piece(const std::string& name, std::uint64_t seed, bool shrinks, const Context& context) {
  const Words words = {"mutants", name, "--seed", std::to_string(seed)};
  const auto blame = [=](reports::Failure failure) {
    failure.command = context.command(words);
    if (name == no_mutant) return reports::Report{.mutants = {.baseline_failures = {std::move(failure)}}};
    return reports::Report{.mutants = {.mutants = {mutant_stopped_by(std::move(failure), name)}}};
  };
  const auto work = [=](workers::Heartbeat& heartbeat) {
    Words asked = asking_for_json(words);
    if (!shrinks) asked.emplace_back("--no-shrinking");
    auto ended = call_helper({asked}, batches_for_a_mutant, name, context, heartbeat);
    if (!ended) return blame(std::move(ended.error()));
    auto result = answer_in<reports::MutantsResult>(*ended);
    for (reports::Failure& failure : result.baseline_failures) {
      failure.command = failure.command.empty() ? context.command(words) : adapted(failure.command, context);
    }
    for (reports::MutantResult& mutant : result.mutants) {
      if (mutant.failure) mutant.failure->command = adapted(mutant.failure->command, context);
    }
    return reports::Report{.mutants = std::move(result)};
  };
  return {"mutant " + name, work, blame};
}

}  // namespace

Catalogue catalogue(const Context& context) {
  workers::Heartbeat unwatched;
  const auto ended = call_helper({.words = {"list"}}, 1, "", context, unwatched);
  Catalogue found;
  std::istringstream lines(ended ? ended->output : "");
  for (std::string kind, name; lines >> kind >> name;) (kind == "case" ? found.cases : found.mutants).push_back(name);
  if (found.cases.empty() || found.mutants.empty())
    throw std::runtime_error("twinrun-internals does not list its cases and mutants");
  if (!context.mutant.empty()) require_among(found.mutants, context.mutant, "mutant");
  return found;
}

reports::InternalsResult run_internals(const InternalsRequest& request, const Context& context,
                                       workers::Heartbeat& heartbeat) {
  workers::ChildProgram call{.words = asking_for_json(words_of(request, context)), .input = request.source};
  if (!request.source.empty()) call.words.emplace_back("--stdin");
  if (!context.marks.empty()) call.words.insert(call.words.end(), {"--marks", context.marks});
  auto ended = call_helper(std::move(call), 1 + request.runs / runs_in_a_batch, request.subject, context, heartbeat);
  if (ended && ended->exit_status == status_of_bad_input && !request.replay.empty())
    throw InputError(first_error_of(*ended));
  reports::InternalsResult result =
      ended ? answer_in<std::vector<reports::InternalsResult>>(*ended).at(0)
            : reports::InternalsResult{.status = reports::CheckStatus::failed, .failures = {ended.error()}};
  for (reports::Failure& failure : result.failures) {
    failure.command = failure.command.empty() ? command_for(request, context) : adapted(failure.command, context);
  }
  return result;
}

std::vector<std::string> command_for(const InternalsRequest& request, const Context& context) {
  Words words = words_of(request, context);
  words.insert(words.begin(), context.installation.command);
  return adapted(std::move(words), context);
}

reports::Reach reach_of(const Context& context) {
  workers::Heartbeat unwatched;
  const auto ended = call_helper({.words = {"reach", "--marks", context.marks}}, 1, "", context, unwatched);
  if (!ended) throw std::runtime_error("twinrun-internals did not say which lines were reached");
  return answer_in<reports::Reach>(*ended);
}

Piece internals_piece(const std::string& name, const InternalsRequest& request, const Context& context) {
  const auto shelved = [name](reports::InternalsResult result) {
    result.name = name;
    for (reports::Failure& failure : result.failures) failure.scenario = name;
    return reports::Report{.internals = {result}, .transitions = result.transitions};
  };
  return {"internals " + name,
          [=](workers::Heartbeat& heartbeat) { return shelved(run_internals(request, context, heartbeat)); },
          [=](reports::Failure failure) {
            failure.command = command_for(request, context);
            return shelved({.status = reports::CheckStatus::failed, .failures = {std::move(failure)}});
          }};
}

std::vector<Piece> mutant_pieces(const std::vector<std::string>& names, std::uint64_t seed, bool shrinks,
                                 const Context& context) {
  std::vector<Piece> pieces = {mutant_piece(std::string(no_mutant), seed, shrinks, context)};
  for (const std::string& name : names) pieces.push_back(mutant_piece(name, seed, shrinks, context));
  return pieces;
}

}  // namespace twinrun::application
