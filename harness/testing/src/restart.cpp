#include "restart.hpp"

#include <cstdio>
#include <cstdlib>
#include <iomanip>
#include <sstream>
#include <string>

#include <twinrun/platform/process.hpp>

#include "assertions.hpp"
#include "platform/last_acts.hpp"
#include "repeating.hpp"
#include "serving.hpp"

namespace twinrun::detail {
namespace {

constexpr const char* hangs_variable = "TWINRUN_EARLIER_HANGS";
constexpr std::size_t longest_carried_token = 2000;

std::string earlier_hangs() {
  const char* text = std::getenv(hangs_variable);
  return text != nullptr ? text : "";
}

}  // namespace

void restart_after(const reports::CaseResult& hang, const TestBody& body) {
  const TestFramework* framework = test_framework();
  if (framework == nullptr || framework->current_test().empty() || !is_first_process()) return;
  if (command_request() != nullptr) return;
  const reports::Failure& failure = *hang.failure;
  std::ostringstream hangs;
  hangs << hangs_variable << '=' << earlier_hangs() << std::quoted(framework->current_test()) << ' ' << owner_of(body)
        << ' ' << hang.runs << ' ' << std::quoted(failure.message) << std::quoted(failure.place.file) << ' '
        << failure.place.line << ' ' << std::quoted(failure.runtime)
        << std::quoted(replay_word(failure.replay_token, longest_carried_token));
  Selection selection = framework->unfinished_tests();
  selection.variables.push_back(hangs.str());
  if (!is_replay_untaken()) selection.variables.emplace_back("TWINRUN_REPLAY");
  write_error("\ntwinrun: starting the program again, without the tests that have passed.\n\n");
  start_again(selection.arguments, selection.variables);
  write_error("twinrun: it cannot be started, so the other tests were not run.\n");
}

std::optional<reports::CaseResult> earlier_hang(const TestBody& body) {
  if (test_framework() == nullptr || std::getenv(hangs_variable) == nullptr) return std::nullopt;
  std::istringstream hangs(earlier_hangs());
  reports::Failure failure{.verdict = Verdict::hang, .check = reports::Check::watchdog};
  std::string test;
  std::string replay;
  for (std::uint64_t owner = 0, runs = 0; hangs >> std::quoted(test) >> owner >> runs >> std::quoted(failure.message) >>
                                          std::quoted(failure.place.file) >> failure.place.line >>
                                          std::quoted(failure.runtime) >> std::quoted(replay);) {
    if (test != test_framework()->current_test() || owner != owner_of(body)) continue;
    const search::Token token = load_saved_run(replay).token;
    failure.replay_token = search::to_token(token.header, token.schedule);
    failure.scenario = body.is_named ? test : "";
    return reports::CaseResult{.verdict = Verdict::hang, .runs = runs, .failure = std::move(failure)};
  }
  return std::nullopt;
}

}  // namespace twinrun::detail
