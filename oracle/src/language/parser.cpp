#include <array>
#include <set>
#include <utility>

#include "resolver.hpp"
#include "token_stream.hpp"

namespace twinrun::oracle {
namespace {

class Parser {
  using Kind = Statement::Kind;

 public:
  Parser(Scenario& scenario, const Limits& limits) : scenario_(scenario), tokens_(scenario, limits) {
    for (std::size_t ahead = 0; ahead < tokens_.size(); ++ahead) {
      if (tokens_.at("fn", ahead)) functions_.insert(tokens_.peek(ahead + 1).text);
    }
  }

  void file() {
    for (skip_separators(); !tokens_.at(Lexeme::Kind::file_end); end_statement()) {
      if (tokens_.accept("let")) {
        let();
      } else if (tokens_.accept("fn")) {
        function();
      } else if (tokens_.accept("expect")) {
        expectation();
      } else {
        constexpr auto starts = std::to_array<std::string_view>({"let", "fn", "expect"});
        tokens_.expected("'let', 'fn' or 'expect'", suggestion(tokens_.peek().text, starts));
      }
    }
  }

 private:
  [[nodiscard]] bool at_statement_end() const {
    return tokens_.at(Lexeme::Kind::line_end) || tokens_.at(Lexeme::Kind::file_end) || tokens_.at(";") ||
           tokens_.at("}");
  }

  void skip_separators() {
    while (tokens_.at(Lexeme::Kind::line_end) || tokens_.at(";")) tokens_.take();
  }

  void end_statement() {
    if (!at_statement_end() && !tokens_.after("}")) tokens_.expected("the end of the statement");
    skip_separators();
  }

  /// Accepts the comma of a list, which may go on on the next line.
  bool more_follow() {
    if (!tokens_.accept(",")) return false;
    while (tokens_.at(Lexeme::Kind::line_end)) tokens_.take();
    return true;
  }

  std::string name() {
    if (!tokens_.at_name()) tokens_.expected("a name");
    return tokens_.take().text;
  }

  std::string new_name() {
    if (tokens_.at_name() && symbol_named(tokens_.peek().text)) {
      tokens_.fail(tokens_.peek().position, fmt::format("'{}' is a symbol; choose another name", tokens_.peek().text));
    }
    return name();
  }

  std::string string(std::string_view what) {
    if (!tokens_.at(Lexeme::Kind::string)) tokens_.expected(what);
    return tokens_.take().text;
  }

  void let() {
    Let let{.position = tokens_.peek().position};
    let.name = new_name();
    tokens_.expect("=");
    let.value.position = tokens_.peek().position;
    value(let.value);
    scenario_.lets.push_back(std::move(let));
  }

  void function() {
    Function function{.position = tokens_.peek().position};
    function.name = name();
    // A function takes the place of one of the later operations, since `serve` and `wake` are such natural names.
    const auto builtin = builtin_named(function.name);
    if ((builtin && *builtin < Builtin::roam) || function.name == "timeout" || function.name == "with") {
      tokens_.fail(function.position, fmt::format("'{}' is an operation; choose another name", function.name));
    }
    list([&] { function.parameters.push_back(new_name()); });
    function.body = block();
    scenario_.functions.push_back(std::move(function));
  }

  void expectation() {
    Expectations& expectations = scenario_.expectations;
    if (tokens_.accept("output")) {
      std::vector<std::string>& lines = expectations.outputs.emplace_back();
      if (at_statement_end()) return;
      do lines.push_back(string("a line in double quotes"));
      while (more_follow());
      return;
    }
    do {
      const auto verdict = tokens_.at_name() ? parse_verdict(tokens_.peek().text) : std::nullopt;
      if (!verdict || *verdict > Verdict::livelock) {
        constexpr auto words = std::to_array<std::string_view>({"pass", "panic", "deadlock", "livelock", "output"});
        tokens_.expected("'pass', 'panic', 'deadlock', 'livelock' or 'output'", suggestion(tokens_.peek().text, words));
      }
      tokens_.take();
      if (std::ranges::count(expectations.verdicts, *verdict) == 0) expectations.verdicts.push_back(*verdict);
    } while (more_follow());
  }

  template <class Item>
  void list(Item item) {
    tokens_.expect("(");
    if (tokens_.accept(")")) return;
    do item();
    while (tokens_.accept(","));
    if (!tokens_.accept(")")) tokens_.expected("',' or ')'");
  }

  template <class Item>
  void braces(Item item) {
    const Position start = tokens_.peek().position;
    if (!tokens_.accept_below("{")) tokens_.expected("'{'", tokens_.at("=") ? "; did you mean '=='?" : "");
    tokens_.enforce(&Limits::nesting, ++nesting_);
    for (skip_separators(); !tokens_.accept("}"); end_statement()) {
      if (tokens_.at(Lexeme::Kind::file_end) || tokens_.at("fn")) tokens_.fail(start, "this '{' is never closed");
      item();
    }
    --nesting_;
  }

  Block block() {
    Block statements;
    braces([&] { statement(statements.emplace_back()); });
    return statements;
  }

  std::vector<Expr> arguments() {
    std::vector<Expr> values;
    list([&] { values.push_back(parse_expression(tokens_)); });
    return values;
  }

  std::vector<Expr> arguments(std::string_view of, std::size_t fewest, std::size_t most, Position position) {
    std::vector<Expr> values = arguments();
    check_count(scenario_, position, of, values.size(), fewest, most);
    return values;
  }

  std::optional<Variable> target() {
    if (!tokens_.at("=", 1)) return std::nullopt;
    Variable variable{new_name()};
    tokens_.take();
    return variable;
  }

  void statement(Statement& result) {
    result.position = tokens_.peek().position;
    result.target = target();
    if (!result.target && control_flow(result)) return;
    result.catches = tokens_.accept("catch");
    if (result.target && !result.catches) {
      value(result);
    } else if (!action(result)) {
      refuse_statement(result.catches);
    }
  }

  [[noreturn]] void refuse_statement(bool after_catch) const {
    if (tokens_.at("let")) tokens_.expected("a statement", "; inside a function, write 'name = value'");
    if (tokens_.at("while")) tokens_.expected("a statement", "; write 'loop', with 'if' and 'break'");
    if (tokens_.at("with") || tokens_.at("timeout")) {
      tokens_.expected("a statement", fmt::format("; write '{}(...) {{ }}'", tokens_.peek().text));
    }
    constexpr auto words = std::to_array<std::string_view>(
        {"spawn", "scope", "shield", "select", "catch", "if", "else", "for", "loop", "break", "continue", "return"});
    tokens_.expected(
        after_catch ? "an operation, a call or a block" : "a statement",
        builtin_named(tokens_.peek().text) ? "; a call needs '('" : suggestion(tokens_.peek().text, words));
  }

  void value(Statement& result) {
    if (!action(result)) result.arguments.push_back(parse_expression(tokens_));
  }

  bool starts(Statement& result, Kind kind) {
    if (!tokens_.accept(keyword(kind))) return false;
    result.kind = kind;
    return true;
  }

  bool control_flow(Statement& result) {
    if (starts(result, Kind::if_else)) {
      result.arguments.push_back(parse_expression(tokens_));
      result.body = block();
      if (tokens_.accept_below("else")) result.otherwise = tokens_.at("if") ? else_if() : block();
    } else if (starts(result, Kind::for_range)) {
      result.target = Variable{new_name()};
      tokens_.expect("in");
      if (tokens_.at("range") && tokens_.at("(", 1)) tokens_.expected("bounds such as '0..n'");
      result.arguments.push_back(parse_expression(tokens_));
      tokens_.expect("..");
      result.arguments.push_back(parse_expression(tokens_));
      result.body = block();
    } else if (starts(result, Kind::loop)) {
      result.body = block();
    } else if (starts(result, Kind::return_value)) {
      if (!at_statement_end()) result.arguments.push_back(parse_expression(tokens_));
    } else {
      return starts(result, Kind::break_loop) || starts(result, Kind::continue_loop);
    }
    return true;
  }

  Block else_if() {
    tokens_.enforce(&Limits::nesting, ++nesting_);
    Block chain(1);
    statement(chain.front());
    --nesting_;
    return chain;
  }

  bool action(Statement& result) {
    if (tokens_.at_name() && tokens_.at("(", 1)) {
      call(result);
    } else if (starts(result, Kind::spawn)) {
      if (tokens_.at("{")) tokens_.expected("a name", "; put the block in a function, and write 'spawn f()'");
      result.callee = name();
      result.arguments = arguments();
    } else if (tokens_.at("{", 1) && starts(result, Kind::select)) {
      braces([&] { arm(result.arms); });
    } else if (tokens_.at("{", 1) && (starts(result, Kind::scope) || starts(result, Kind::shield))) {
      result.body = block();
    } else {
      return false;
    }
    return true;
  }

  void call(Statement& result) {
    const Lexeme& callee = tokens_.peek();
    const bool declared = functions_.contains(callee.text);
    if (starts(result, Kind::timeout) || starts(result, Kind::with)) {
      result.arguments = arguments(callee.text, 1, 1, callee.position);
      result.body = block();
    } else if (!declared && (starts(result, Kind::handle) || starts(result, Kind::serve))) {
      result.effect = effect();
      result.callee = name();
      tokens_.expect(")");
      result.body = block();
    } else if (const auto builtin = builtin_named(tokens_.take().text); builtin && !declared) {
      operation(result, *builtin, callee.position);
    } else {
      result.kind = Kind::call;
      result.callee = callee.text;
      result.arguments = arguments();
      if (!declared && tokens_.at("{")) {
        constexpr auto words = std::to_array<std::string_view>({"timeout", "with", "handle", "serve"});
        tokens_.fail(callee.position,
                     fmt::format("'{}' takes no block{}", callee.text, suggestion(callee.text, words)));
      }
    }
  }

  void operation(Statement& result, Builtin builtin, Position position) {
    result.kind = Kind::builtin;
    result.builtin = builtin;
    if (builtin != Builtin::perform) {
      const Signature& takes = signature(builtin);
      result.arguments = arguments(takes.name, takes.fewest, takes.most, position);
      return;
    }
    result.effect = effect();
    if (const auto named = builtin_named(result.effect); named && is_effect(*named)) {
      tokens_.fail(position, fmt::format("this effect is performed by calling '{}'", result.effect));
    }
    result.arguments.push_back(parse_expression(tokens_));
    tokens_.expect(")");
  }

  std::string effect() {
    tokens_.expect("(");
    std::string effect_name = string("the effect's name in double quotes");
    tokens_.expect(",");
    return effect_name;
  }

  void arm(std::vector<Arm>& arms) {
    Arm result{.position = tokens_.peek().position};
    result.target = target();
    constexpr auto kinds = std::to_array({Arm::Kind::recv, Arm::Kind::send, Arm::Kind::after, Arm::Kind::otherwise});
    const auto kind = std::ranges::find_if(kinds, [&](Arm::Kind each) { return tokens_.accept(keyword(each)); });
    if (kind == kinds.end()) {
      constexpr auto words = std::to_array<std::string_view>({"recv", "send", "after", "default"});
      tokens_.expected("'recv', 'send', 'after' or 'default'", suggestion(tokens_.peek().text, words));
    }
    result.kind = *kind;
    if (result.target && result.kind >= Arm::Kind::after) {
      tokens_.fail(result.position, fmt::format("'{}' gives no value to assign", keyword(result.kind)));
    }
    if (result.kind != Arm::Kind::otherwise) {
      const std::size_t count = result.kind == Arm::Kind::send ? 2 : 1;
      result.arguments = arguments(keyword(result.kind), count, count, result.position);
    } else if (std::ranges::count(arms, Arm::Kind::otherwise, &Arm::kind) > 0) {
      tokens_.fail(result.position, "this select already has a 'default'");
    }
    result.body = block();
    arms.push_back(std::move(result));
  }

  Scenario& scenario_;
  LexemeStream tokens_;
  std::set<std::string_view> functions_;
  std::uint64_t nesting_ = 0;
};

}  // namespace

Scenario parse(std::string_view text, std::string file, const Limits& limits) {
  if (text.size() > limits.file_size) throw LimitExceeded(&Limits::file_size, limits, file);
  Scenario scenario{.file = std::move(file)};
  set_source(scenario, text);
  Parser(scenario, limits).file();
  resolve(scenario);
  return scenario;
}

}  // namespace twinrun::oracle
