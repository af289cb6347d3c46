#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include <twinrun/oracle/language.hpp>
#include <twinrun/oracle/shrink.hpp>

#include "language/vocabulary.hpp"

namespace twinrun::oracle {
namespace {

/// Calls `visit` on a statement and then on all inside it. `Tree` may be const.
template <class Tree, class Visit>
void each_within(Tree& statement, const Visit& visit) {
  visit(statement);
  for (auto& inner : statement.body) each_within(inner, visit);
  for (auto& inner : statement.otherwise) each_within(inner, visit);
  for (auto& arm : statement.arms) {
    for (auto& inner : arm.body) each_within(inner, visit);
  }
}

template <class Tree, class Visit>
void each_statement(Tree& scenario, const Visit& visit) {
  for (auto& let : scenario.lets) each_within(let.value, visit);
  for (auto& function : scenario.functions) {
    for (auto& statement : function.body) each_within(statement, visit);
  }
}

template <class Visit>
void each_term(std::vector<Expr>& expressions, const Visit& visit) {
  for (Expr& expression : expressions) {
    visit(expression);
    each_term(expression.operands, visit);
  }
}

template <class Visit>
void each_term(Statement& statement, const Visit& visit) {
  each_term(statement.arguments, visit);
  for (Arm& arm : statement.arms) each_term(arm.arguments, visit);
}

/// Makes the `wanted`th of all the simplifications of a scenario, the boldest kinds first. The result need not be
/// well-formed: the parser is the judge of that.
class Edit {
  using Kind = Statement::Kind;

 public:
  Edit(Scenario& scenario, std::size_t wanted) : scenario_(scenario), wanted_(wanted) {}

  /// False if there are not that many.
  bool make() {
    drop_declarations();
    each_block([&](Block& block) { drop_statements(block); });
    each_block([&](Block& block) { unwrap(block); });
    drop_parameters();
    each_statement(scenario_, [&](Statement& statement) { simplify(statement); });
    each_statement(scenario_, [&](Statement& statement) { each_term(statement, [&](Expr& term) { simplify(term); }); });
    return offered_ > wanted_;
  }

 private:
  /// Offers an edit, and says whether it is the one to make.
  bool chosen() { return offered_++ == wanted_; }

  template <class Visit>
  void each_block(const Visit& visit) {
    for (Function& function : scenario_.functions) visit(function.body);
    each_statement(scenario_, [&](Statement& statement) {
      visit(statement.body);
      visit(statement.otherwise);
      for (Arm& arm : statement.arms) visit(arm.body);
    });
  }

  template <class Item>
  void drop_one(std::vector<Item>& items) {
    for (std::size_t index = 0; index < items.size(); ++index) {
      if (chosen()) items.erase(items.begin() + index);
    }
  }

  /// A function goes with every call and spawn of it, and a constant with every statement that names it.
  void drop_declarations() {
    for (std::size_t index = 0; index < scenario_.functions.size(); ++index) {
      if (!chosen()) continue;
      const std::string name = scenario_.functions[index].name;
      scenario_.functions.erase(scenario_.functions.begin() + index);
      drop_all([&](const Statement& statement) { return statement.callee == name; });
    }
    for (std::size_t index = 0; index < scenario_.lets.size(); ++index) {
      if (!chosen()) continue;
      const std::string name = scenario_.lets[index].name;
      scenario_.lets.erase(scenario_.lets.begin() + index);
      drop_all([&](Statement& statement) {
        bool names = false;
        each_term(statement,
                  [&](const Expr& term) { names |= term.kind == Expr::Kind::constant && term.text == name; });
        return names;
      });
    }
  }

  template <class Predicate>
  void drop_all(const Predicate& unwanted) {
    each_block([&](Block& block) { std::erase_if(block, unwanted); });
  }

  /// Longer runs too, since an assignment and its use, or a lock and its unlock, can only go together.
  void drop_statements(Block& block) {
    for (const std::size_t length : {block.size(), std::size_t{3}, std::size_t{2}, std::size_t{1}}) {
      for (std::size_t first = 0; length > 0 && first + length <= block.size(); ++first) {
        if (chosen()) block.erase(block.begin() + first, block.begin() + first + length);
      }
    }
    for (std::size_t first = 0; first < block.size(); ++first) {
      for (std::size_t second = first + 2; second < std::min(block.size(), first + 6); ++second) {
        if (!chosen()) continue;
        block.erase(block.begin() + second);
        block.erase(block.begin() + first);
      }
    }
  }

  void unwrap(Block& block) {
    for (std::size_t index = 0; index < block.size(); ++index) {
      for (Block& inner : replacements(block[index])) {
        if (!chosen()) continue;
        block.insert(block.erase(block.begin() + index), inner.begin(), inner.end());
      }
    }
  }

  /// What might stand in a statement's place.
  [[nodiscard]] std::vector<Block> replacements(const Statement& statement) const {
    std::vector<Block> found;
    if (!statement.body.empty()) found.push_back(statement.body);
    if (!statement.otherwise.empty()) found.push_back(statement.otherwise);
    if (statement.kind == Kind::for_range) {
      found.push_back(substituted(statement.body, {statement.target->name}, statement.arguments));
    }
    if (statement.kind == Kind::call || statement.kind == Kind::spawn) {
      const auto callee = std::ranges::find(scenario_.functions, statement.callee, &Function::name);
      if (callee != scenario_.functions.end()) {
        Block& inlined = found.emplace_back(substituted(callee->body, callee->parameters, statement.arguments));
        if (!inlined.empty() && inlined.back().kind == Kind::return_value) inlined.pop_back();
      }
    }
    for (const Arm& arm : statement.arms) {
      Block& plain = found.emplace_back(arm.body);
      if (arm.kind > Arm::Kind::send) continue;
      const Builtin builtin = arm.kind == Arm::Kind::send ? Builtin::send : Builtin::recv;
      plain.insert(plain.begin(), {.kind = Kind::builtin,
                                   .builtin = builtin,
                                   .catches = statement.catches,
                                   .target = arm.target,
                                   .arguments = arm.arguments});
    }
    return found;
  }

  static Block substituted(Block block, const std::vector<std::string>& names, const std::vector<Expr>& values) {
    const auto substitute = [&](const auto& self, std::vector<Expr>& terms) -> void {
      for (Expr& term : terms) {
        self(self, term.operands);
        const auto name = std::ranges::find(names, term.text);
        if (term.kind == Expr::Kind::variable && name != names.end()) term = values[name - names.begin()];
      }
    };
    for (Statement& outer : block) {
      each_within(outer, [&](Statement& statement) {
        substitute(substitute, statement.arguments);
        for (Arm& arm : statement.arms) substitute(substitute, arm.arguments);
      });
    }
    return block;
  }

  void drop_parameters() {
    for (Function& function : scenario_.functions) {
      for (std::size_t index = 0; index < function.parameters.size(); ++index) {
        if (!chosen()) continue;
        function.parameters.erase(function.parameters.begin() + index);
        each_statement(scenario_, [&](Statement& use) {
          if (use.callee == function.name && index < use.arguments.size())
            use.arguments.erase(use.arguments.begin() + index);
        });
      }
    }
  }

  void simplify(Statement& statement) {
    drop_one(statement.arms);
    if (statement.catches && chosen()) statement.catches = false;
    if (statement.target && statement.kind != Kind::for_range && chosen()) statement.target.reset();
    for (Arm& arm : statement.arms) {
      if (arm.target && chosen()) arm.target.reset();
    }
    if (statement.kind == Kind::builtin && statement.builtin != Builtin::perform) drop_one(statement.arguments);
    if (statement.kind == Kind::return_value) drop_one(statement.arguments);
  }

  void simplify(Expr& term) {
    for (std::size_t index = 0; index < term.operands.size(); ++index) {
      if (chosen()) term = Expr(term.operands[index]);
    }
    const std::int64_t number = term.kind == Expr::Kind::integer ? term.integer : 0;
    for (const std::int64_t lower : {std::int64_t{0}, std::int64_t{1}, number / 2, number - (number > 0 ? 1 : -1)}) {
      if (chosen()) term = {.integer = lower};
    }
  }

  Scenario& scenario_;
  std::size_t wanted_;
  std::size_t offered_ = 0;
};

/// Every accepted edit lowers this, so shrinking ends.
auto weight(Scenario scenario) {
  std::size_t parts = 0;
  long double magnitude = 0;
  for (const Function& function : scenario.functions) parts += function.parameters.size();
  each_statement(scenario, [&](Statement& statement) {
    parts +=
        (statement.catches ? 1 : 0) + (statement.target ? 1 : 0) + (statement.kind == Statement::Kind::select ? 4 : 0);
    for (const Arm& arm : statement.arms) parts += arm.target ? 2 : 1;
    each_term(statement, [&](const Expr& term) {
      parts += term.kind == Expr::Kind::integer ? 1 : 2;
      magnitude += std::abs(static_cast<long double>(term.integer));
    });
  });
  return std::tuple(count_statements(scenario), scenario.functions.size() + scenario.lets.size(), parts, magnitude);
}

/// Inlining pays only once the function has gone too.
void drop_unused_functions(Scenario& scenario) {
  std::vector<std::string> used{"main"};
  each_statement(scenario, [&](const Statement& statement) { used.push_back(statement.callee); });
  std::erase_if(scenario.functions,
                [&](const Function& function) { return std::ranges::count(used, function.name) == 0; });
}

}  // namespace

std::size_t count_statements(const Scenario& scenario) {
  std::size_t count = 0;
  each_statement(scenario, [&](const Statement& /*statement*/) { ++count; });
  return count - scenario.lets.size();
}

std::map<std::string, std::size_t> count_operations(const Scenario& scenario) {
  std::map<std::string, std::size_t> counts;
  each_statement(scenario, [&](const Statement& statement) {
    const bool builtin = statement.kind == Statement::Kind::builtin;
    const std::string_view word = builtin ? to_string(statement.builtin) : keyword(statement.kind);
    if (!word.empty()) ++counts[std::string(word)];
    if (statement.catches) ++counts["catch"];
    for (const Arm& arm : statement.arms) ++counts[std::string(keyword(arm.kind))];
  });
  return counts;
}

Scenario shrink(const Scenario& scenario, const std::function<bool(const Scenario&)>& still_fails) {
  // Each edit is made on a copy, so the work grows with the square of the size.
  constexpr std::size_t most_bytes_copied = 32 << 20;
  std::size_t bytes_copied = 0;
  Scenario best = scenario;
  const auto improves = [&](Scenario& candidate) {
    drop_unused_functions(candidate);
    if (weight(candidate) >= weight(best)) return false;
    try {
      candidate = parse(print(candidate), scenario.file);
      return still_fails(candidate);
    } catch (const ScenarioError&) {
      return false;
    } catch (const LimitExceeded&) {
      return false;
    }
  };
  for (bool improved = true; std::exchange(improved, false);) {
    for (std::size_t edit = 0; bytes_copied < most_bytes_copied;) {
      bytes_copied += best.source.size();
      Scenario candidate = best;
      if (!Edit(candidate, edit).make()) break;
      if (improves(candidate)) {
        best = std::move(candidate);
        improved = true;
      } else {
        ++edit;
      }
    }
  }
  return best;
}

}  // namespace twinrun::oracle
