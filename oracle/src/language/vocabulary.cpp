#include "vocabulary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <utility>

namespace twinrun::oracle {
namespace {

// clang-format off
constexpr auto signatures = std::to_array<Signature>({
    {"channel", 1, 1, "i"}, {"mutex", 0, 0, ""}, {"rwlock", 0, 0, ""}, {"semaphore", 1, 1, "i"}, {"condvar", 0, 0, ""},
    {"atomic", 1, 1, "i"},
    {"send", 2, 2, "c*"}, {"recv", 1, 1, "c"}, {"try_send", 2, 2, "c*"}, {"try_recv", 1, 1, "c"}, {"close", 1, 1, "c"},
    {"lock", 1, 1, "l"}, {"unlock", 1, 1, "l"}, {"try_lock", 1, 1, "m"}, {"read_lock", 1, 1, "r"},
    {"read_unlock", 1, 1, "r"}, {"acquire", 1, 2, "si"}, {"release", 1, 2, "si"}, {"wait", 2, 2, "vm"},
    {"notify_one", 1, 1, "v"}, {"notify_all", 1, 1, "v"},
    {"load", 1, 1, "a"}, {"store", 2, 2, "ai"}, {"add", 2, 2, "ai"}, {"cas", 3, 3, "ai"},
    {"join", 1, 1, "t"}, {"cancel", 0, 1, "t"}, {"sleep", 1, 1, "i"}, {"yield", 0, 0, ""}, {"choose", 1, 1, "i"},
    {"print", 0, SIZE_MAX, "p"}, {"assert", 1, 2, "ip"}, {"panic", 1, 1, "p"},
    {"roam", 1, 1, "i"}, {"domain", 0, 0, ""}, {"self", 0, 0, ""}, {"suspend", 0, 0, ""}, {"resume", 1, 1, "t"},
    {"priority", 1, 1, "i"}, {"budget", 1, 1, "i"}, {"perform", 1, 1, "*"},
    {"exchange", 2, 2, "ai"}, {"wake", 1, 1, "t"}, {"parallel_hash", 1, 1, "i"}, {"oversleep", 0, 0, ""},
    {"overflow", 0, 0, ""}});

constexpr auto symbols =
    std::to_array<std::string_view>({"ok", "closed", "cancelled", "timed_out", "panicked", "empty", "full"});

constexpr auto reserved_words = std::to_array<std::string_view>({
    "let", "fn", "if", "else", "for", "in", "loop", "break", "continue", "return", "catch", "spawn", "and", "or", "not"});

constexpr auto statement_words = std::to_array<std::string_view>({
    "", "", "", "spawn", "scope", "shield", "timeout", "with", "select", "handle", "serve",
    "if", "for", "loop", "break", "continue", "return"});

constexpr auto arm_words = std::to_array<std::string_view>({"recv", "send", "after", "default"});

constexpr auto operators = std::to_array<Operator>({
    {"or", Expr::Kind::logical_or, 1},
    {"and", Expr::Kind::logical_and, 2},
    {"==", Expr::Kind::equal, 4}, {"!=", Expr::Kind::not_equal, 4},
    {"<", Expr::Kind::less, 4}, {"<=", Expr::Kind::less_equal, 4},
    {">", Expr::Kind::greater, 4}, {">=", Expr::Kind::greater_equal, 4},
    {"+", Expr::Kind::add, 5}, {"-", Expr::Kind::subtract, 5},
    {"*", Expr::Kind::multiply, 6}, {"/", Expr::Kind::divide, 6}, {"%", Expr::Kind::remainder, 6}});
// clang-format on
static_assert(signatures.size() == std::to_underlying(Builtin::overflow) + 1);
static_assert(statement_words.size() == std::to_underlying(Statement::Kind::return_value) + 1);

/// Insertions, deletions, replacements and swaps of neighbours.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> older(to.size() + 1);
  std::vector<std::size_t> previous(to.size() + 1);
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= from.size(); ++i) {
    older.swap(previous);
    previous.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= to.size(); ++j) {
      row[j] = std::min({previous[j] + 1, row[j - 1] + 1, previous[j - 1] + (from[i - 1] == to[j - 1] ? 0 : 1)});
      const bool swapped = i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1];
      if (swapped) row[j] = std::min(row[j], older[j - 2] + 1);
    }
  }
  return row.back();
}

}  // namespace

const Signature& signature(Builtin builtin) { return signatures.at(std::to_underlying(builtin)); }
std::string_view to_string(Builtin builtin) { return signature(builtin).name; }
std::string_view to_string(Symbol symbol) { return symbols.at(std::to_underlying(symbol)); }
std::string_view keyword(Statement::Kind kind) { return statement_words.at(std::to_underlying(kind)); }
std::string_view keyword(Arm::Kind kind) { return arm_words.at(std::to_underlying(kind)); }
std::span<const std::string_view> symbol_names() { return symbols; }
std::span<const Operator> binary_operators() { return operators; }

std::optional<Builtin> builtin_named(std::string_view name) {
  const auto found = std::ranges::find(signatures, name, &Signature::name);
  if (found == signatures.end()) return std::nullopt;
  return static_cast<Builtin>(found - signatures.begin());
}

std::optional<Symbol> symbol_named(std::string_view name) {
  const auto found = std::ranges::find(symbols, name);
  if (found == symbols.end()) return std::nullopt;
  return static_cast<Symbol>(found - symbols.begin());
}

std::vector<std::string_view> builtin_names() {
  std::vector<std::string_view> names(signatures.size());
  std::ranges::transform(signatures, names.begin(), &Signature::name);
  return names;
}

bool is_keyword(std::string_view name) { return std::ranges::find(reserved_words, name) != reserved_words.end(); }

bool is_effect(Builtin builtin) {
  return builtin == Builtin::yield || builtin == Builtin::sleep || builtin == Builtin::suspend ||
         builtin == Builtin::roam;
}

std::string suggestion(std::string_view name, std::span<const std::string_view> candidates) {
  constexpr std::size_t longest = 64;  // The distance takes quadratic time.
  if (name.size() > longest) return {};
  std::size_t least = std::min(name.size(), name.size() / 4 + 2);
  std::string_view closest;
  for (const std::string_view candidate : candidates) {
    if (candidate.size() > longest || candidate == name) continue;
    if (const std::size_t distance = edit_distance(name, candidate); distance < least) {
      least = distance;
      closest = candidate;
    }
  }
  // An abbreviation, such as `chan`, is a better guess than a word that is two letters off.
  if (name.size() >= 3 && (closest.empty() || least > 1)) {
    const auto whole =
        std::ranges::find_if(candidates, [&](auto word) { return word != name && word.starts_with(name); });
    if (whole != candidates.end()) closest = *whole;
  }
  return closest.empty() ? "" : fmt::format("; did you mean '{}'?", closest);
}

}  // namespace twinrun::oracle
