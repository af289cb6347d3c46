// A failing schedule as one word, which a shell needs no quotes for. docs/testing.md gives the format.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <twinrun/core/settings.hpp>
#include <twinrun/detail/function_ref.hpp>
#include <twinrun/search/schedule.hpp>
#include <twinrun/verdict.hpp>

namespace twinrun::search {

/// What a token holds besides the steps.
struct TokenHeader {
  std::uint64_t owner = 0;  ///< A hash of the name of the test that it belongs to; 0 if that has none.
  Verdict verdict = Verdict::panic;
  detail::Timers timers = detail::Timers::patient;
  std::uint64_t step_limit = 0;
  std::uint64_t stack_size = 0;
  std::uint64_t domains = 1;
  detail::MemoryChecks memory_checks{};
  bool compact_stacks = false;
};

struct Token {
  TokenHeader header;
  Schedule schedule;
};

/// Gives the token to `write` piece by piece. It allocates nothing, so a signal handler may call it. The schedule must
/// be a Recorder's, whose tasks are numbered in order of spawning.
void write_token(const TokenHeader& header, const Schedule& schedule,
                 detail::FunctionRef<void(std::string_view)> write);
std::string to_token(const TokenHeader& header, const Schedule& schedule);

/// Throws std::invalid_argument, which says whether `text` is no token, is cut off, was edited or is too new.
Token parse_token(std::string_view text);

}  // namespace twinrun::search
