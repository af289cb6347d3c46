#include <fmt/format.h>

#include <array>

#include <twinrun/application/errors.hpp>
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

/// The line, if any, in which a run says that the system refused it a thread, a stack or a descriptor.
std::string shortage_in(const workers::Ended& ended) {
  constexpr auto signs =
      std::to_array<std::string_view>({"twinrun: cannot start", "twinrun: cannot map memory", "twinrun: cannot guard",
                                       "twinrun: cannot open epoll", "twinrun: cannot open an eventfd",
                                       // An uncaught failure of std::thread, in libstdc++ and in libc++.
                                       "what():  Resource temporarily unavailable", "thread constructor failed"});
  for (const std::string* text : {&ended.errors, &ended.output}) {
    for (const std::string_view sign : signs) {
      const std::size_t start = text->find(sign);
      if (start != std::string::npos) return text->substr(start, text->find('\n', start) - start);
    }
  }
  return "";
}

void leave_open(reports::ProgramResult& result, const std::string& shortage) {
  result.status = reports::CheckStatus::inconclusive;
  result.note = "the system was short of resources: " + shortage;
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
                                    const std::vector<std::vector<Activity>>& groups, const Context& context,
                                    workers::Heartbeat& heartbeat) try {
  reports::ProgramResult result{.name = name};
  for (const std::vector<Activity>& group : groups) {
    std::optional<std::string> expected;
    std::string shortage;
    for (const Activity& run : group) {
      workers::ChildProgram command{words, variables_of(run)};
      command.variables.insert(command.variables.begin(), {"TWINRUN_WORKERS", "TWINRUN_SEED"});
      workers::Ended ended = workers::run_command(std::move(command), context.patience, heartbeat);
      ended.activity = run;
      ++result.executions;
      result.seconds += ended.took.count();
      if (!expected) expected = ended.output;
      if (shortage.empty()) shortage = shortage_in(ended);
      if (auto failure = fault_in(std::move(ended), *expected, name)) {
        if (!shortage.empty()) {
          leave_open(result, shortage);
          break;
        }
        failure->searched.runs = result.executions;
        failure->command = variables_of(run);
        failure->command.push_back(context.program_word(words.front()));
        failure->command.insert(failure->command.end(), words.begin() + 1, words.end());
        result.failures.push_back(std::move(*failure));
        result.status = reports::CheckStatus::failed;
        result.note.clear();
        return result;
      }
    }
  }
  return result;
} catch (const std::system_error& error) {
  if (!is_shortage(error)) throw;
  reports::ProgramResult unstarted{.name = name};
  leave_open(unstarted, error.what());
  return unstarted;
}

}  // namespace

Piece program_piece(const std::string& name, const std::vector<std::string>& words, std::uint64_t seed,
                    std::uint64_t seeds, const Context& context) {
  return {name,
          [=](workers::Heartbeat& heartbeat) {
            return reports::Report{
                .programs = {compare_runs(name, words, groups_of_runs(seed, seeds), context, heartbeat)}};
          },
          [name](reports::Failure failure) {
            return reports::Report{.programs = {{name, reports::CheckStatus::failed, 1, {std::move(failure)}}}};
          }};
}

}  // namespace twinrun::application
