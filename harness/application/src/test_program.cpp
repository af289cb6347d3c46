#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>
#include <ranges>
#include <span>
#include <utility>

#include <twinrun/application/errors.hpp>
#include <twinrun/application/isolation.hpp>
#include <twinrun/application/test_program.hpp>
#include <twinrun/launch/runtimes.hpp>
#include <twinrun/reports/json.hpp>
#include <twinrun/workers/pool.hpp>

namespace twinrun::application {
namespace {

/// What follows `word` on the last whole line that starts with it.
std::string_view line_after(std::string_view word, std::string_view answers) {
  const std::size_t start = answers.rfind(fmt::format("\n{} ", word));
  if (start == std::string_view::npos) return {};
  answers.remove_prefix(start + word.size() + 2);
  return answers.contains('\n') ? answers.substr(0, answers.find('\n')) : std::string_view();
}

template <class Answer>
std::optional<Answer> answer_of(const workers::Ended& ended) {
  auto answer = reports::from_json<Answer>(line_after("answer", ended.answers));
  return answer ? std::optional(std::move(*answer)) : std::nullopt;
}

bool ended_well(const workers::Ended& ended) {
  return ended.how == workers::Ended::How::finished && ended.exit_status == 0;
}

/// A framework says on standard output what failed outside a search.
reports::Failure bad_ending(workers::Ended ended, const std::string& name) {
  constexpr std::size_t kept_output_bytes = 2000;
  const bool exited = ended.how == workers::Ended::How::finished;
  if (exited) ended.cause = fmt::format("exited with status {}", ended.exit_status);
  // The program then ends with another status, so that it does not seem to have passed.
  if (const std::string_view status = line_after("exit", ended.answers); !status.empty()) {
    ended.cause = fmt::format("called exit({}) in the middle of a run", status);
  }
  ended.errors.insert(0, ended.output.substr(ended.output.size() - std::min(ended.output.size(), kept_output_bytes)));
  reports::Failure failure = failure_of(ended, name);
  failure.replay_token = line_after("crash", ended.answers);
  if (exited && failure.replay_token.empty()) failure.verdict = Verdict::panic;
  return failure;
}

std::string some_names(const std::vector<reports::ProgramCase>& cases) {
  constexpr std::size_t most = 10;
  const auto shown = std::span(cases).first(std::min(cases.size(), most));
  return fmt::format("{}{}", fmt::join(shown | std::views::transform(&reports::ProgramCase::name), ", "),
                     cases.size() > most ? fmt::format(" and {} more", cases.size() - most) : "");
}

/// A project may have been copied or moved, and then the build in the current folder is the one that is meant.
std::filesystem::path where_now(const std::filesystem::path& file, const storage::SavedTest& test) {
  const std::filesystem::path relative = file.lexically_relative(test.folder);
  std::error_code ignored;
  return std::filesystem::is_regular_file(relative, ignored) ? relative : file;
}

}  // namespace

TestProgram::TestProgram(const std::filesystem::path& path, std::vector<std::string> arguments, const Context& context)
    : path_(std::filesystem::absolute(path).lexically_normal()), arguments_(std::move(arguments)) {
  require_test_program(path);
  if (const char* replay = std::getenv("TWINRUN_REPLAY"); replay != nullptr && *replay != '\0') {
    throw InputError("TWINRUN_REPLAY is set, but only a test program that you start yourself takes it; unset it");
  }
  if (const std::filesystem::path& file = context.programs.suppressions; !file.empty()) {
    suppressions_ = std::filesystem::absolute(file).lexically_normal();
  }
  workers::Heartbeat unwatched;
  const workers::Ended ended = ask({}, context, unwatched);
  std::optional<reports::CaseList> list = answer_of<reports::CaseList>(ended);
  if (!list) {
    const reports::Failure ending = bad_ending(ended, "");
    throw InputError(fmt::format("{} did not list its tests: {}\n{}", path.string(), ending.message,
                                 fmt::join(ending.history, "\n")));
  }
  list_ = std::move(*list);
  if (list_.cases.empty()) throw InputError(path.string() + " has no TWINRUN_TEST");
}

TestProgram TestProgram::for_replay(const storage::SavedTest& test, const std::filesystem::path& file,
                                    const std::filesystem::path& path, const Context& context) {
  const std::filesystem::path found = path.empty() ? where_now(test.program, test) : path;
  if (std::error_code ignored; path.empty() && !std::filesystem::exists(found, ignored)) {
    throw InputError(fmt::format("{} is a replay of {} in {}, which is not there; name the program too", file.string(),
                                 test.name, found.string()));
  }
  Context as_saved = context;
  if (context.programs.suppressions.empty()) as_saved.programs.suppressions = where_now(test.suppressions, test);
  TestProgram program(found, test.arguments, as_saved);
  program.require_test_of(test, file);
  return program;
}

const reports::ProgramCase* TestProgram::find(const std::string& name) const {
  const auto found = std::ranges::find(list_.cases, name, &reports::ProgramCase::name);
  return found == list_.cases.end() ? nullptr : &*found;
}

bool TestProgram::is_program_of(const storage::SavedTest& test) const {
  std::error_code ignored;
  return test.program.filename() == std::filesystem::canonical(path_, ignored).filename();
}

void TestProgram::require_test_of(const storage::SavedTest& test, const std::filesystem::path& file) const {
  const std::string start =
      fmt::format("{} is a replay of {} in {}", file.string(), test.name, test.program.filename().string());
  if (!is_program_of(test)) throw InputError(fmt::format("{}, not in {}", start, path_.filename().string()));
  if (find(test.name) == nullptr) {
    throw InputError(fmt::format("{}, which has no such test; it has {}", start, some_names(list_.cases)));
  }
}

std::vector<std::string> TestProgram::variables_for(const Context& context) const {
  std::vector<std::string> variables;
  const ProgramOptions& options = context.programs;
  if (options.no_races) variables.emplace_back("TWINRUN_NO_RACES=1");
  if (!options.memory_model.empty()) variables.push_back("TWINRUN_MEMORY_MODEL=" + options.memory_model);
  if (!suppressions_.empty()) variables.push_back("TWINRUN_SUPPRESSIONS=" + context.file_word(suppressions_));
  return variables;
}

workers::Ended TestProgram::ask(const CaseRun& run, const Context& context, workers::Heartbeat& heartbeat) const {
  reports::CaseRequest request = run.request;
  request.step_limit = context.programs.step_limit;
  request.racing_timers = context.programs.racing_timers;
  workers::ChildProgram call{.words = arguments_,
                             .variables = {"TWINRUN_REPLAY", "TWINRUN_OUT", fmt::format("TWINRUN_SEED={}", run.seed),
                                           fmt::format("TWINRUN_RUNTIME={}", launch::name_of(run.runtime)),
                                           fmt::format("TWINRUN_HANG_AFTER={}", context.patience.count())},
                             .request = reports::to_json(request)};
  call.words.insert(call.words.begin(), path_);
  std::ranges::copy(variables_for(context), std::back_inserter(call.variables));
  if (const reports::ProgramCase* one = find(run.request.name)) {
    call.words.insert(call.words.end(), one->arguments.begin(), one->arguments.end());
    call.variables.insert(call.variables.end(), one->variables.begin(), one->variables.end());
  }
  // The program's own watch can name the stuck task, so it gets the time to speak first.
  workers::Ended ended = workers::run_command(std::move(call), context.patience * 1.2 + workers::Seconds(5), heartbeat);
  if (ended.how == workers::Ended::How::threw) throw InputError(ended.cause);
  if (ended.how == workers::Ended::How::killed) throw std::runtime_error(path_.string() + " " + ended.cause);
  return ended;
}

reports::CaseResult TestProgram::run(const CaseRun& run, const Context& context, workers::Heartbeat& heartbeat) const {
  const workers::Ended ended = ask(run, context, heartbeat);
  const std::optional<reports::CaseResult> answer = answer_of<reports::CaseResult>(ended);
  reports::CaseResult result = answer.value_or(reports::CaseResult{
      .verdict = Verdict::inconclusive, .note = "the program exited with status 0 before the test had a result"});
  if (!result.failure && !ended_well(ended)) {
    reports::Failure failure = bad_ending(ended, run.request.name);
    if (answer) failure.message += ", after the search had ended";
    result = {
        .verdict = failure.verdict, .runs = std::max<std::uint64_t>(result.runs, 1), .failure = std::move(failure)};
  }
  if (!result.failure) return result;
  reports::Failure& failure = *result.failure;
  if (!failure.replay_token.empty() && (failure.verdict == Verdict::crash || failure.verdict == Verdict::hang)) {
    failure.execution = steps_before_the_end(run, failure, context, heartbeat);
  }
  failure.command = command_for(run, failure, context);
  return result;
}

/// A process that crashes or hangs leaves only a token, so another one has to trace those steps.
trace::Execution TestProgram::steps_before_the_end(CaseRun run, const reports::Failure& failure, const Context& context,
                                                   workers::Heartbeat& heartbeat) const {
  const auto result_of = [&](bool examines_crash) {
    run.request = {.name = run.request.name,
                   .token = failure.replay_token,
                   .stops_short = !examines_crash,
                   .examines_crash = examines_crash};
    return answer_of<reports::CaseResult>(ask(run, context, heartbeat)).value_or(reports::CaseResult());
  };
  trace::Execution execution;
  if (failure.verdict == Verdict::crash) {
    const std::optional<reports::Failure> again = result_of(true).failure;
    if (again && again->verdict == Verdict::crash) execution = again->execution;
  }
  // A crash may leave too little of the process to tell of it, and a hang would take long to show again.
  if (execution.events.empty()) {
    trace::Execution before = result_of(false).execution;
    before.place = std::move(execution.place);
    before.remark = std::move(execution.remark);
    execution = std::move(before);
  }
  execution.outcome.verdict = failure.verdict;
  return execution;
}

std::vector<std::string> TestProgram::command_for(const CaseRun& run, const reports::Failure& failure,
                                                  const Context& context) const {
  const bool has_short_token = !failure.replay_token.empty() && failure.replay_token.size() < 10'000;
  std::vector<std::string> words = variables_for(context);
  words.push_back(has_short_token ? "TWINRUN_REPLAY=" + failure.replay_token
                                  : fmt::format("TWINRUN_SEED={}", run.seed));
  words.push_back(context.program_word(path_));
  words.insert(words.end(), arguments_.begin(), arguments_.end());
  std::ranges::copy(find(run.request.name)->arguments, std::back_inserter(words));
  return words;
}

}  // namespace twinrun::application
