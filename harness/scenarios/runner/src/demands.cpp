#include "demands.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>
#include <vector>

#include <twinrun/core/settings.hpp>
#include <twinrun/platform/sanitizers.hpp>

namespace twinrun::runner {
namespace {

// Bytes of stack, with room to spare in a sanitizer's build. Only what is touched costs memory.
constexpr std::uint64_t stack_for_operation = 48 << 10;
constexpr std::uint64_t stack_for_call_or_block = 6 << 10;
constexpr std::uint64_t stack_for_branch = 2 << 10;
constexpr std::uint64_t stack_for_operator = 2 << 10;
/// ASan raises false alarms after an exception that leaves more than 64 MiB of stack.
constexpr std::uint64_t largest_stack = detail::under_asan ? 32 << 20 : detail::greatest_stack_size;

/// Calls that go deeper than this are taken for recursion.
constexpr std::uint64_t deepest_followed = 64;

class Surveyor {
  using Statement = oracle::Statement;
  using Kind = Statement::Kind;

 public:
  explicit Surveyor(const oracle::Scenario& scenario) : scenario_(scenario), levels_(scenario.functions.size()) {}

  Demands survey(const oracle::Limits& limits) && {
    std::uint64_t levels = 0;
    for (const oracle::Let& let : scenario_.lets) levels = std::max(levels, 1 + statement(let.value, 1, 0));
    for (std::uint32_t index = 0; index < levels_.size(); ++index) levels = std::max(levels, function(index, 0));
    // Each handler may run on top of the deepest call of the one before.
    levels = recursive_ ? limits.depth : std::min(limits.depth, levels * (handlers_ + 1));
    levels = std::min(levels, largest_stack);

    const std::uint64_t margin = stack_for_operation + operators_ * stack_for_operator;
    const std::uint64_t size = margin + (levels + 1) * (stack_for_call_or_block + branches_ * stack_for_branch);
    return {domains_, std::bit_ceil(static_cast<std::size_t>(std::min(size, largest_stack))),
            static_cast<std::size_t>(margin)};
  }

 private:
  // Each of these gives the most calls and blocks that can be open inside it at once.

  std::uint64_t function(std::uint32_t index, std::uint64_t calls) {
    std::optional<std::uint64_t>& known = levels_[index];
    if (known == std::uint64_t{0} || (!known && calls > deepest_followed)) {
      recursive_ = true;
      return 0;
    }
    if (!known) {
      known = 0;
      known = 1 + block(scenario_.functions[index].body, calls + 1, 0);
    }
    return *known;
  }

  std::uint64_t block(const oracle::Block& statements, std::uint64_t calls, std::uint64_t branches) {
    std::uint64_t levels = 0;
    for (const Statement& each : statements) levels = std::max(levels, statement(each, calls, branches));
    return levels;
  }

  std::uint64_t statement(const Statement& source, std::uint64_t calls, std::uint64_t branches) {
    note_expressions(source.arguments);
    if (source.kind == Kind::builtin && source.builtin == oracle::Builtin::roam) note_roam(source.arguments[0]);
    if (source.kind == Kind::call) return function(source.function, calls);
    if (source.kind >= Kind::if_else) {
      branches_ = std::max(branches_, branches + 1);
      return std::max(block(source.body, calls + 1, branches + 1), block(source.otherwise, calls + 1, branches + 1));
    }
    if (source.kind < Kind::scope) return 0;

    std::uint64_t levels = block(source.body, calls + 1, 0);
    for (const oracle::Arm& arm : source.arms) {
      note_expressions(arm.arguments);
      levels = std::max(levels, block(arm.body, calls + 1, 0));
    }
    if (source.kind == Kind::handle || source.kind == Kind::serve) {
      ++handlers_;
      levels = std::max(levels, function(source.function, calls));
    }
    return 1 + levels;
  }

  void note_expressions(const std::vector<oracle::Expr>& expressions, std::uint64_t depth = 0) {
    operators_ = std::max(operators_, depth);
    for (const oracle::Expr& each : expressions) note_expressions(each.operands, depth + 1);
  }

  void note_roam(const oracle::Expr& domain) {
    const std::int64_t last = oracle::domain_count - 1;
    const std::int64_t highest = domain.kind == oracle::Expr::Kind::integer ? domain.integer : last;
    domains_ = std::max<unsigned>(domains_, std::clamp<std::int64_t>(highest, 0, last) + 1);
  }

  const oracle::Scenario& scenario_;
  std::vector<std::optional<std::uint64_t>> levels_;  ///< Of each function; 0 while it is being surveyed.
  bool recursive_ = false;
  std::uint64_t handlers_ = 0;
  std::uint64_t branches_ = 0;  ///< The most `if`s and loops directly inside each other. The depth limit ignores them.
  std::uint64_t operators_ = 0;
  unsigned domains_ = 1;
};

}  // namespace

Demands demands_of(const oracle::Scenario& scenario, const oracle::Limits& limits) {
  return Surveyor(scenario).survey(limits);
}

}  // namespace twinrun::runner
