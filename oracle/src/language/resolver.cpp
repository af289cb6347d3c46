#include "resolver.hpp"

#include <fmt/format.h>

#include <map>

#include "source.hpp"
#include "vocabulary.hpp"

namespace twinrun::oracle {
namespace {

using Indices = std::map<std::string, std::uint32_t, std::less<>>;

void append_names(std::vector<std::string_view>& names, const Indices& indices) {
  for (const auto& entry : indices) names.emplace_back(entry.first);
}

class Resolver {
  using Kind = Statement::Kind;

  /// What lies around a statement, within its function.
  struct Surroundings {
    bool function = false;
    bool loop = false;
    bool scope = false;
  };

 public:
  explicit Resolver(Scenario& scenario) : scenario_(scenario) {}

  void resolve_all() {
    for (const Let& let : scenario_.lets) declare(lets_, let.name, let.position);
    for (const Function& function : scenario_.functions) declare(functions_, function.name, function.position);
    for (Let& let : scenario_.lets) {
      collect(let.value);
      resolve(let.value, {});
      let.variables = take_variables();
    }
    for (Function& function : scenario_.functions) {
      for (const std::string& parameter : function.parameters) {
        check_not_constant(parameter, function.position);
        declare(variables_, parameter, function.position);
      }
      collect(function.body);
      resolve(function.body, {.function = true});
      function.variables = take_variables();
    }
    if (!functions_.contains("main")) refuse(scenario_, {1, 1}, "there is no 'fn main()'");
    scenario_.main = functions_.at("main");
    const Function& first = scenario_.functions[scenario_.main];
    if (!first.parameters.empty()) refuse(scenario_, first.position, "'main' takes no parameters");
  }

 private:
  void declare(Indices& indices, const std::string& name, Position position) const {
    if (!indices.emplace(name, indices.size()).second) {
      refuse(scenario_, position, fmt::format("'{}' is declared twice", name));
    }
  }

  void check_not_constant(const std::string& name, Position position) const {
    if (lets_.contains(name)) {
      refuse(scenario_, position,
             fmt::format("'{}' is a constant; a variable or a parameter needs another name, and a number that tasks "
                         "change is an 'atomic'",
                         name));
    }
  }

  std::vector<std::string> take_variables() {
    std::vector<std::string> names(variables_.size());
    for (const auto& [name, slot] : variables_) names[slot] = name;
    variables_.clear();
    return names;
  }

  void collect(std::optional<Variable>& target, Position position) {
    if (!target) return;
    check_not_constant(target->name, position);
    target->slot = variables_.emplace(target->name, variables_.size()).first->second;
  }

  void collect(Block& block) {
    for (Statement& statement : block) collect(statement);
  }

  void collect(Statement& statement) {
    collect(statement.target, statement.position);
    collect(statement.body);
    collect(statement.otherwise);
    for (Arm& arm : statement.arms) {
      collect(arm.target, arm.position);
      collect(arm.body);
    }
  }

  void resolve(std::vector<Expr>& expressions) const {
    for (Expr& expression : expressions) {
      resolve(expression.operands);
      if (expression.kind == Expr::Kind::variable) resolve_name(expression);
    }
  }

  void resolve_name(Expr& name) const {
    if (const auto variable = variables_.find(name.text); variable != variables_.end()) {
      name.slot = variable->second;
    } else if (const auto let = lets_.find(name.text); let != lets_.end()) {
      name.kind = Expr::Kind::constant;
      name.slot = let->second;
    } else if (name.text == "true" || name.text == "false") {
      refuse(scenario_, name.position, fmt::format("'{}' is never assigned; a condition is 1 or 0", name.text));
    } else {
      std::vector<std::string_view> known;
      append_names(known, variables_);
      append_names(known, lets_);
      known.insert(known.end(), symbol_names().begin(), symbol_names().end());
      refuse(scenario_, name.position,
             fmt::format("'{}' is never assigned{}", name.text, suggestion(name.text, known)));
    }
  }

  void resolve(Block& block, Surroundings around) const {
    for (Statement& statement : block) resolve(statement, around);
  }

  void resolve(Statement& statement, Surroundings around) const {
    check_place(statement, around);
    if (!statement.callee.empty()) resolve_callee(statement);
    resolve(statement.arguments);
    around.loop |= statement.kind == Kind::loop || statement.kind == Kind::for_range;
    around.scope |= statement.kind == Kind::scope;
    resolve(statement.body, around);
    resolve(statement.otherwise, around);
    for (Arm& arm : statement.arms) {
      resolve(arm.arguments);
      resolve(arm.body, around);
    }
  }

  void check_place(const Statement& statement, Surroundings around) const {
    const auto require = [&](bool inside, std::string_view word, std::string_view place) {
      if (!inside) refuse(scenario_, statement.position, fmt::format("'{}' must stand in {}", word, place));
    };
    const Kind kind = statement.kind;
    if (kind == Kind::break_loop || kind == Kind::continue_loop) require(around.loop, keyword(kind), "a loop");
    if (kind == Kind::return_value) require(around.function, "return", "a function");
    if (kind == Kind::spawn) require(around.scope, "spawn", "a 'scope' of the same function");
    if (kind == Kind::builtin && statement.builtin == Builtin::cancel && statement.arguments.empty()) {
      require(around.scope, "cancel()", "a 'scope' of the same function");
    }
  }

  void resolve_callee(Statement& statement) const {
    const auto found = functions_.find(statement.callee);
    if (found == functions_.end()) {
      std::vector<std::string_view> known = statement.kind == Kind::call ? builtin_names() : decltype(known){};
      append_names(known, functions_);
      refuse(scenario_, statement.position,
             fmt::format("there is no function '{}'{}", statement.callee, suggestion(statement.callee, known)));
    }
    statement.function = found->second;
    const std::size_t count = scenario_.functions[statement.function].parameters.size();
    if (statement.kind == Kind::call || statement.kind == Kind::spawn) {
      check_count(scenario_, statement.position, statement.callee, statement.arguments.size(), count, count);
    } else if (count != 1) {
      refuse(scenario_, statement.position, fmt::format("the handler '{}' must have one parameter", statement.callee));
    }
  }

  Scenario& scenario_;
  Indices lets_;
  Indices functions_;
  Indices variables_;
};

}  // namespace

void check_count(const Scenario& scenario, Position position, std::string_view callee, std::size_t given,
                 std::size_t fewest, std::size_t most) {
  if (given >= fewest && given <= most) return;
  const std::string count = fewest == most ? std::to_string(most) : fmt::format("{} or {}", fewest, most);
  refuse(scenario, position,
         fmt::format("'{}' takes {} argument{}, not {}", callee, count, count == "1" ? "" : "s", given));
}

void resolve(Scenario& scenario) { Resolver(scenario).resolve_all(); }

}  // namespace twinrun::oracle
