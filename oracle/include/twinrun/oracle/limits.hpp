#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <stdexcept>
#include <string_view>

namespace twinrun::oracle {

/// What a scenario may use. Whatever reads or runs one stops at these, so that no input exhausts the machine.
struct Limits {
  std::uint64_t file_size = 1 << 20;     ///< Bytes.
  std::uint64_t nesting = 100;           ///< Blocks inside each other, in the text.
  std::uint64_t expression = 500;        ///< Operators, operands and parentheses of one expression.
  std::uint64_t depth = 1'000;           ///< Open calls plus open blocks of one task.
  std::uint64_t tasks = 10'000;          ///< Spawned in one execution.
  std::uint64_t steps = 1'000'000;       ///< Of one execution.
  std::uint64_t idle_steps = 1'000'000;  ///< Statements and turns of a loop that a task runs between two steps.
  std::uint64_t work = 50'000'000;       ///< The same, summed over one execution.
  std::uint64_t output = 1 << 20;        ///< Bytes printed in one execution, line ends included.
  std::uint64_t states = 2'000'000;      ///< Visited in one search of the oracle.
  std::uint64_t memory = 512 << 20;      ///< Bytes held by one execution, or by one search of the oracle.

  /// If set, a search calls it whenever it looks at its budget. It may throw, which ends the search.
  std::function<void()> on_progress{};
};

/// Names one limit: `&Limits::depth`.
using Limit = std::uint64_t Limits::*;

struct LimitDescription {
  Limit limit;
  std::string_view flag;  ///< `--max-depth`
  std::string_view what;  ///< `open calls and blocks in one task`
};

/// Every limit, for a command line to offer.
std::span<const LimitDescription> limit_descriptions();
const LimitDescription& describe(Limit limit);

/// `what()` gives the limit, its value and its flag, after `where` if that is not empty.
class LimitExceeded : public std::runtime_error {
 public:
  LimitExceeded(Limit limit, const Limits& limits, std::string_view where = {});
  [[nodiscard]] Limit limit() const { return limit_; }
  [[nodiscard]] std::string_view flag() const { return describe(limit_).flag; }

 private:
  Limit limit_;
};

}  // namespace twinrun::oracle
