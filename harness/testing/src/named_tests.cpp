// A framework's tests, which have names, and so can be listed, reported on and have regressions.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <map>
#include <set>
#include <stdexcept>
#include <utility>

#include "examine.hpp"
#include "kept_failures.hpp"
#include "restart.hpp"
#include "serving.hpp"
#include "stored.hpp"

namespace twinrun::detail {
namespace {

/// The source file of each, if it is known.
std::map<std::string, const char*, std::less<>>& named_tests() {
  static std::map<std::string, const char*, std::less<>> tests;
  return tests;
}

Search search_asked_for(Search search, const reports::CaseRequest& request) {
  search.runs = request.runs.value_or(std::min(search.runs, SIZE_MAX / request.depth) * request.depth);
  if (search.time_limit) *search.time_limit *= static_cast<double>(request.depth);
  if (!request.strategy.empty()) search.strategy = request.strategy;
  if (request.step_limit != 0) search.step_limit = request.step_limit;
  search.racing_timers |= request.racing_timers;
  return search;
}

[[noreturn]] void answer_and_exit(const auto& last_answer) {
  answer(last_answer);
  std::_Exit(EXIT_SUCCESS);
}

reports::CaseResult do_as_asked(const reports::CaseRequest& request, const Search& search, const TestBody& body) {
  Assertions assertions(body);
  Subject subject{body, assertions, [](reports::CaseResult hang) { answer_and_exit(hang); }};
  if (request.examines_crash) subject.on_crash = subject.on_hang;
  if (!request.token.empty()) {
    const search::Token token = search::parse_token(request.token);
    Trial trial(subject, token.header);
    if (!request.stops_short) return trial.replay(token, true);
    return trial.stop_short(
        token, [](trace::Execution so_far) { answer_and_exit(reports::CaseResult{.execution = std::move(so_far)}); });
  }
  const Search asked = search_asked_for(search, request);
  if (request.lists_outcomes) return Trial(subject, conditions_of(asked, body)).list_outcomes(asked);
  std::vector<search::Schedule> kept;
  for (const std::string& text : request.kept) kept.push_back(saved_run_in(text, "a kept replay").token.schedule);
  return search_subject(asked, Compare::first_runs, subject, std::move(kept), request.leg);
}

reports::CaseResult search_by_hand(const Search& search, const TestBody& body, bool is_reported) {
  if (std::optional<reports::CaseResult> hang = earlier_hang(body)) return std::move(*hang);
  std::vector<search::Schedule> kept;
  try {
    if (const char* source = named_tests().at(std::string(body.name))) kept = kept_failures_of(body.name, source);
  } catch (const std::invalid_argument& error) {
    return refusal(error.what());
  }
  const auto on_crash = [&](reports::CaseResult crash) { add_to_test_report(body, crash, true); };
  const auto on_hang = [&](reports::CaseResult hang) {
    if (is_reported) add_to_test_report(body, hang, true);
    end_after_hang(hang, body);
  };
  Assertions assertions(body);
  Subject subject{body, assertions, on_hang};
  if (is_reported) subject.on_crash = on_crash;
  return search_subject(search, Compare::first_runs, subject, std::move(kept));
}

}  // namespace

bool declare_test(std::string name, const char* source) {
  return named_tests().emplace(std::move(name), source).second;
}

bool is_asked_for_cases() { return command_request() != nullptr && command_request()->name.empty(); }

void answer_with_cases() {
  reports::CaseList list;
  std::set<std::filesystem::path> sources;
  const std::set<std::string> selected = test_framework()->selected_tests();
  for (const auto& [name, source] : named_tests()) {
    Selection selection = test_framework()->only(name);
    list.cases.push_back(
        {name, selected.contains(name), std::move(selection.arguments), std::move(selection.variables)});
    sources.insert(source != nullptr ? source : "");
  }
  std::set<std::filesystem::path> kept;
  for (const std::filesystem::path& source : sources) kept.merge(replay_files_beside(source));
  list.kept.assign(kept.begin(), kept.end());
  answer_and_exit(list);
}

void run_test(const Search& search, const TestBody& body) {
  if (const reports::CaseRequest* request = command_request()) {
    if (request->name == body.name) answer(do_as_asked(*request, search, body));
    return;
  }
  const char* out = std::getenv("TWINRUN_OUT");
  const bool is_reported = out != nullptr && *out != '\0';
  if (is_reported) begin_test_report(out);
  reports::CaseResult result = search_by_hand(search, body, is_reported);
  if (is_reported) add_to_test_report(body, result);
  const Finding finding = finding_of(std::move(result), body);
  if (finding.verdict != Verdict::pass) return test_framework()->fail(finding.report);
  if (finding.out_of_time) std::cout << finding.report << std::flush;
}

}  // namespace twinrun::detail
