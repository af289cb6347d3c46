#include <cstdlib>
#include <stdexcept>

#include <twinrun/backend/random.hpp>
#include <twinrun/reports/digest.hpp>
#include <twinrun/testing.hpp>

#include "trial.hpp"

namespace twinrun::detail {
namespace {

std::uint64_t owner_of(const TestBody& body) {
  return combine(reports::digest_of(body.name), body.line) % (std::uint64_t{36} * 36 * 36 * 36 * 36);
}

Finding refusal(const std::string& why) {
  return {.verdict = Verdict::inconclusive, .report = "inconclusive: " + why + "\n"};
}

/// Nothing if TWINRUN_REPLAY is unset or meant for another body.
std::optional<Finding> replay_from_environment(const TestBody& body) {
  const char* text = std::getenv("TWINRUN_REPLAY");
  if (text == nullptr || *text == '\0') return std::nullopt;
  search::Token token;
  try {
    token = search::parse_token(text);
  } catch (const std::invalid_argument& error) {
    return refusal(std::string("TWINRUN_REPLAY: ") + error.what());
  }
  if (token.header.owner == owner_of(body)) return Trial(body, token.header).replay(token);
  if (!body.filter.empty()) return std::nullopt;

  // A body with no name is known by its line and its type, which an edit or another compiler changes. So it also takes
  // a token that it can follow to the same failure.
  search::TokenHeader adopted = token.header;
  adopted.owner = owner_of(body);
  Finding finding = Trial(body, adopted).replay(token);
  return finding.verdict == token.header.verdict ? std::optional(std::move(finding)) : std::nullopt;
}

}  // namespace

Finding search_body(const Search& search, Compare compare, const TestBody& body) try {
  if (search.runs == 0) throw std::invalid_argument("Search::runs must be at least 1");
  if (search.step_limit == 0) throw std::invalid_argument("Search::step_limit must be at least 1");
  if (search.task_limit == 0) throw std::invalid_argument("Search::task_limit must be at least 1");
  if (std::optional<Finding> replayed = replay_from_environment(body)) return std::move(*replayed);
  const search::TokenHeader conditions{.owner = owner_of(body),
                                       .timers = search.racing_timers ? Timers::racing : Timers::patient,
                                       .step_limit = search.step_limit,
                                       .stack_size = search.stack_size,
                                       .domains = search.domains};
  return Trial(body, conditions).hunt(search, compare);
} catch (const TooManyTasks& error) {
  return refusal(std::string(error.what()) + "; Search::task_limit raises the limit");
}

Finding replay_body(std::string_view text, const TestBody& body) try {
  search::Token token;
  try {
    token = search::parse_token(text);
  } catch (const std::invalid_argument& error) {
    return refusal(error.what());
  }
  return Trial(body, token.header).replay(token);
} catch (const TooManyTasks& error) {
  return refusal(error.what());
}

}  // namespace twinrun::detail
