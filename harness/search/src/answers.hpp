// Between the options of a choice, which only one run knows, and the answers that a schedule keeps.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <vector>

#include <twinrun/search/schedule.hpp>

namespace twinrun::search {

inline std::uint32_t timer_of(const detail::Step& step) {
  return step.op == trace::Op::timer ? step.timer : Move::no_timer;
}

inline Answer answer_for(const detail::Choice& choice, std::size_t option) {
  return {choice.kind, choice.kind == detail::Choice::Kind::arm ? choice.arms[option] : option};
}

/// Uses up the first answer of the choice's kind. Nothing if there is none, or if it is no option now.
inline std::optional<std::size_t> take_option(std::vector<Answer>& answers, const detail::Choice& choice) {
  const auto found = std::ranges::find(answers, choice.kind, &Answer::kind);
  if (found == answers.end()) return std::nullopt;
  std::uint64_t option = found->value;
  answers.erase(found);
  if (choice.kind == detail::Choice::Kind::arm) option = std::ranges::find(choice.arms, option) - choice.arms.begin();
  return option < choice.options ? std::optional(option) : std::nullopt;
}

}  // namespace twinrun::search
