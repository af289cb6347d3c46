// Between a litmus program and its text, and which programs are well formed.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <span>
#include <stdexcept>

#include <twinrun/oracle/litmus.hpp>

namespace twinrun::oracle {
namespace litmus_text {
namespace {

using Kind = LitmusOperation::Kind;
using Spellings = std::span<const std::string_view>;

// Each is indexed by what it spells.
constexpr std::array<std::string_view, 8> kinds = {"load", "store", "exchange", "fetch_add",
                                                   "cas",  "fence", "read",     "write"};
constexpr std::array<std::string_view, 5> orders = {"relaxed", "acquire", "release", "acq_rel", "seq_cst"};
constexpr std::array<std::string_view, Litmus::max_locations> atomic_names = {"x", "y", "z"};
constexpr std::array<std::string_view, Litmus::max_locations> plain_names = {"a", "b", "c"};

constexpr std::string_view blanks = " \t\r\n";

Spellings location_names(const LitmusOperation& operation) { return operation.is_plain() ? plain_names : atomic_names; }

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t end = 0; end != std::string_view::npos; text.remove_prefix(end + 1)) {
    end = text.find(separator);
    parts.push_back(text.substr(0, end));
  }
  return parts;
}

class OperationReader {
 public:
  explicit OperationReader(std::string_view text) : rest_(text) {
    advance();
    whole_ = text.substr(word_.data() - text.data());
  }

  LitmusOperation read() {
    LitmusOperation operation;
    if (word_ == "if") {
      advance();
      operation.guard = number();
    }
    operation.kind = static_cast<Kind>(one_of(kinds));
    const bool compares = operation.kind == Kind::compare_exchange;
    if (operation.kind != Kind::fence) operation.location = one_of(location_names(operation));
    if (compares) operation.expected = number();
    if (operation.may_write()) operation.value = number();
    if (!operation.is_plain()) operation.order = static_cast<MemoryOrder>(one_of(orders));
    if (compares) operation.failure_order = static_cast<MemoryOrder>(one_of(orders));
    if (!word_.empty()) expected("';' or '|'");
    return operation;
  }

 private:
  void advance() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(blanks), rest_.size()));
    word_ = rest_.substr(0, rest_.find_first_of(blanks));
    rest_.remove_prefix(word_.size());
  }

  int one_of(Spellings spellings) {
    const auto found = std::ranges::find(spellings, word_);
    if (found == spellings.end()) expected(fmt::format("one of {}", fmt::join(spellings, ", ")));
    advance();
    return static_cast<int>(found - spellings.begin());
  }

  int number() {
    int value = 0;
    const auto [end, error] = std::from_chars(word_.data(), word_.data() + word_.size(), value);
    if (error != std::errc() || end != word_.data() + word_.size()) expected("a number");
    advance();
    return value;
  }

  [[noreturn]] void expected(std::string_view what) const {
    throw std::invalid_argument(fmt::format("in '{}': expected {}, but found {}", whole_, what,
                                            word_.empty() ? "nothing" : fmt::format("'{}'", word_)));
  }

  std::string_view whole_;
  std::string_view word_;
  std::string_view rest_;
};

std::string spell(const LitmusOperation& operation) {
  const bool compares = operation.kind == Kind::compare_exchange;
  std::string text = operation.guard ? fmt::format("if {} ", *operation.guard) : "";
  text += kinds.at(static_cast<std::size_t>(operation.kind));
  const auto add = [&](const auto& word) { text += fmt::format(" {}", word); };
  if (operation.kind != Kind::fence) add((operation.is_plain() ? plain_names : atomic_names).at(operation.location));
  if (compares) add(operation.expected);
  if (operation.may_write()) add(operation.value);
  if (!operation.is_plain()) add(orders.at(static_cast<std::size_t>(operation.order)));
  if (compares) add(orders.at(static_cast<std::size_t>(operation.failure_order)));
  return text;
}

void check_operation(const LitmusOperation& operation, bool follows_atomic_read) {
  if (operation.location < 0 || operation.location >= Litmus::max_locations) {
    throw std::invalid_argument(fmt::format("there is no location {}", operation.location));
  }
  const auto require = [&](bool holds, std::string_view rule) {
    if (!holds) throw std::invalid_argument(fmt::format("in '{}': {}", spell(operation), rule));
  };
  const auto suits = [](MemoryOrder order, MemoryOrder one_way) {
    return order == MemoryOrder::relaxed || order == one_way || order == MemoryOrder::seq_cst;
  };
  require(operation.kind != Kind::load || suits(operation.order, MemoryOrder::acquire), "a load cannot release");
  require(operation.kind != Kind::store || suits(operation.order, MemoryOrder::release), "a store cannot acquire");
  require(suits(operation.failure_order, MemoryOrder::acquire), "a failure order cannot release");
  require(!operation.guard || operation.is_plain(), "only a plain access can have a guard");
  require(!operation.guard || follows_atomic_read, "a guard needs an earlier atomic read in its thread");
  for (const int value : {operation.value, operation.expected, operation.guard.value_or(0)}) {
    require(value >= 0 && value <= Litmus::max_value, fmt::format("a value must be from 0 to {}", Litmus::max_value));
  }
}

}  // namespace
}  // namespace litmus_text

int Litmus::atomic_locations() const {
  int count = 0;
  for (const auto& thread : threads) {
    for (const LitmusOperation& operation : thread) {
      if (operation.is_atomic_access()) count = std::max(count, operation.location + 1);
    }
  }
  return count;
}

void validate(const Litmus& litmus) {
  if (litmus.threads.size() < 2 || litmus.threads.size() > Litmus::max_threads) {
    throw std::invalid_argument(fmt::format("a litmus program has 2 to {} threads", Litmus::max_threads));
  }
  std::size_t operations = 0;
  for (const auto& thread : litmus.threads) {
    if (thread.empty()) throw std::invalid_argument("a thread needs an operation");
    operations += thread.size();
    bool follows_atomic_read = false;
    for (const LitmusOperation& operation : thread) {
      litmus_text::check_operation(operation, follows_atomic_read);
      follows_atomic_read |= operation.is_atomic_access() && operation.reads();
    }
  }
  if (operations > Litmus::max_operations) {
    throw std::invalid_argument(fmt::format("a litmus program has at most {} operations", Litmus::max_operations));
  }
}

Litmus parse_litmus(std::string_view text) {
  Litmus litmus;
  for (const std::string_view thread : litmus_text::split(text, '|')) {
    litmus.threads.emplace_back();
    for (const std::string_view operation : litmus_text::split(thread, ';')) {
      litmus.threads.back().push_back(litmus_text::OperationReader(operation).read());
    }
  }
  validate(litmus);
  return litmus;
}

std::string to_string(const Litmus& litmus) {
  std::string text;
  for (const auto& thread : litmus.threads) {
    std::string_view separator = text.empty() ? "" : " | ";
    for (const LitmusOperation& operation : thread) {
      text.append(separator).append(litmus_text::spell(operation));
      separator = "; ";
    }
  }
  return text;
}

}  // namespace twinrun::oracle
