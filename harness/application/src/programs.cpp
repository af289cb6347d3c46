#include <fmt/format.h>

#include <twinrun/application/isolation.hpp>
#include <twinrun/application/programs.hpp>
#include <twinrun/workers/pool.hpp>

namespace twinrun::application {
namespace {

using workers::Activity;

/// Runs that must print alike. A seed may give other output than a free run does, as its clock and network are virtual.
std::vector<std::vector<Activity>> groups_of_runs(std::uint64_t first_seed, std::uint64_t seeds) {
  std::vector<std::vector<Activity>> groups = {{{{}, "p1", 0}, {{}, "p2", 1}, {{}, "p2", 2}, {{}, "p2", 8}}};
  for (std::uint64_t at = 0; at < seeds; ++at)
    groups.push_back({{first_seed + at, "p1", 0}, {first_seed + at, "p2", 2}});
  return groups;
}

std::vector<std::string> variables_of(const Activity& run) {
  std::vector<std::string> variables = {"TWINRUN_RUNTIME=" + run.runtime};
  if (run.workers != 0) variables.push_back(fmt::format("TWINRUN_WORKERS={}", run.workers));
  if (run.seed) variables.push_back(fmt::format("TWINRUN_SEED={}", *run.seed));
  return variables;
}

std::optional<reports::Failure> fault_in(workers::Ended ended, const std::string& expected, const std::string& name) {
  using enum workers::Ended::How;
  if (ended.how == threw) throw std::runtime_error(ended.cause);
  if (ended.how == killed) throw std::runtime_error("it " + ended.cause);
  if (ended.how != finished) return failure_of(ended, name);
  ended.cause = fmt::format("exited with status {}", ended.exit_status);
  reports::Failure failure = failure_of(ended, name);
  failure.check = reports::Check::program;
  failure.verdict = Verdict::panic;
  if (ended.exit_status != 0) return failure;
  failure.difference = reports::first_difference("P1", expected, "P2", ended.output);
  if (!failure.difference) return std::nullopt;
  failure.verdict = Verdict::mismatch;
  failure.message = "the program prints one thing on P1 and another on P2";
  return failure;
}

reports::ProgramResult compare_runs(const std::string& name, const std::vector<std::string>& words,
                                    const std::vector<std::vector<Activity>>& groups, workers::Seconds patience,
                                    workers::Heartbeat& heartbeat) {
  reports::ProgramResult result{.name = name};
  for (const std::vector<Activity>& group : groups) {
    std::optional<std::string> expected;
    for (const Activity& run : group) {
      workers::ChildProgram command{words, variables_of(run)};
      command.variables.insert(command.variables.begin(), {"TWINRUN_WORKERS", "TWINRUN_SEED"});
      workers::Ended ended = workers::run_command(std::move(command), patience, heartbeat);
      ended.activity = run;
      ++result.executions;
      result.seconds += ended.took.count();
      if (!expected) expected = ended.output;
      if (auto failure = fault_in(std::move(ended), *expected, name)) {
        failure->searched.runs = result.executions;
        failure->command = variables_of(run);
        failure->command.insert(failure->command.end(), words.begin(), words.end());
        result.failures.push_back(std::move(*failure));
        result.status = reports::CheckStatus::failed;
        return result;
      }
    }
  }
  return result;
}

}  // namespace

Piece program_piece(const std::string& name, const std::vector<std::string>& words, std::uint64_t seed,
                    std::uint64_t seeds, const Context& context) {
  return {name,
          [=, patience = context.patience](workers::Heartbeat& heartbeat) {
            return reports::Report{
                .programs = {compare_runs(name, words, groups_of_runs(seed, seeds), patience, heartbeat)}};
          },
          [name](reports::Failure failure) {
            return reports::Report{.programs = {{name, reports::CheckStatus::failed, 1, {std::move(failure)}}}};
          }};
}

}  // namespace twinrun::application
