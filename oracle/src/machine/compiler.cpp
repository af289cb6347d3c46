#include <map>
#include <utility>

#include "../language/vocabulary.hpp"
#include "program.hpp"

namespace twinrun::oracle {
namespace {

class Compiler {
  using Kind = Statement::Kind;

  struct Loop {
    std::size_t blocks = 0;  ///< Open at its start.
    std::uint32_t head = 0;
    std::vector<std::uint32_t> breaks;
  };

 public:
  Compiler(const Scenario& scenario, const Limits& limits)
      : scenario_(scenario), program_{.file = scenario.file, .limits = limits, .constants = scenario.lets.size()} {}

  CompiledScenario compile_all() && {
    for (const Function& function : scenario_.functions) {
      begin_routine(function.name, function.variables.size());
      block(function.body);
      emit({.code = Code::give, .line = function.position.line});
    }
    for (const Let& let : scenario_.lets) constant(let);
    start();
    server();
    for (const auto& [pc, name] : performed_) {
      if (const auto found = effects_.find(name); found != effects_.end()) at(pc).effect = found->second;
    }
    find_needed_slots(program_);
    return std::move(program_);
  }

 private:
  [[nodiscard]] std::uint32_t here() const { return program_.code.size(); }
  Instruction& at(std::uint32_t pc) { return program_.code[pc]; }

  std::uint32_t emit(Instruction instruction) {
    if (instruction.next == no_index) instruction.next = here() + 1;
    if (!open_.empty()) instruction.enclosing = open_.back();
    program_.code.push_back(std::move(instruction));
    return here() - 1;
  }

  std::uint32_t begin_routine(const std::string& name, std::size_t slots) {
    program_.routines.push_back({name, here(), static_cast<std::uint32_t>(slots)});
    return program_.routines.size() - 1;
  }

  std::uint32_t new_slots(std::uint32_t count) { return (program_.routines.back().slots += count) - count; }

  void constant(const Let& let) {
    begin_routine(let.name, let.variables.size());
    const std::uint32_t result = new_slots(1);
    const std::uint32_t first = here();
    statement(let.value);
    at(first).target = result;
    emit({.code = Code::give, .line = let.position.line, .arguments = {variable(result)}});
  }

  void start() {
    program_.start = begin_routine("main", 1);
    for (std::uint32_t let = 0; let < scenario_.lets.size(); ++let) {
      const auto routine = static_cast<std::uint32_t>(scenario_.functions.size() + let);
      emit({.code = Code::call, .target = 0, .operand = routine});
      emit({.code = Code::define, .operand = let, .arguments = {variable(0)}});
    }
    emit({.code = Code::call, .operand = scenario_.main});
    emit({.code = Code::give, .line = scenario_.functions[scenario_.main].position.line});
  }

  void server() {
    program_.server = begin_routine("", server_slots);
    const auto head =
        emit({.code = Code::take_request, .target = message_slot, .arguments = {variable(requests_slot)}});
    emit({.code = Code::run_handler,
          .target = message_slot,
          .arguments = {variable(handler_slot), variable(message_slot)}});
    emit({.code = Code::give_answer, .next = head, .arguments = {variable(answers_slot), variable(message_slot)}});
  }

  std::uint32_t add(Term term) {
    program_.terms.push_back(term);
    return program_.terms.size() - 1;
  }

  std::uint32_t variable(std::uint32_t slot) { return add({Expr::Kind::variable, Value::of(slot)}); }

  std::uint32_t term(const Expr& expression) {
    Term result{expression.kind, Value::of(expression.slot)};
    if (expression.kind == Expr::Kind::integer) result.value = Value::of(expression.integer);
    if (expression.kind == Expr::Kind::symbol) result.value = Value::of(expression.symbol);
    if (expression.kind == Expr::Kind::string) {
      const auto [entry, added] = strings_.emplace(expression.text, strings_.size());
      if (added) program_.strings.push_back(expression.text);
      result.value = {Value::Kind::string, entry->second};
    }
    if (!expression.operands.empty()) result.left = term(expression.operands[0]);
    if (expression.operands.size() > 1) result.right = term(expression.operands[1]);
    return add(result);
  }

  void block(const Block& statements) {
    for (const Statement& each : statements) statement(each);
  }

  std::uint32_t emit(Code code, const Statement& source) {
    Instruction instruction{.code = code,
                            .builtin = source.builtin,
                            .catches = source.catches,
                            .line = source.position.line,
                            .target = source.target ? source.target->slot : no_index,
                            .operand = source.function};
    for (const Expr& argument : source.arguments) instruction.arguments.push_back(term(argument));
    if (code == Code::spawn || (code == Code::builtin && source.builtin == Builtin::cancel)) {
      for (auto open = open_.rbegin(); open != open_.rend() && at(*open).code != Code::scope; ++open) {
        ++instruction.blocks;
      }
    }
    return emit(std::move(instruction));
  }

  void statement(const Statement& source) {
    // clang-format off
    switch (source.kind) {
      case Kind::assign: emit(Code::assign, source); break;
      case Kind::call: emit(Code::call, source); break;
      case Kind::spawn: emit(Code::spawn, source); break;
      case Kind::return_value: emit(Code::give, source); break;
      case Kind::builtin: operation(source); break;
      case Kind::scope: with_block(Code::scope, source); break;
      case Kind::shield: with_block(Code::shield, source); break;
      case Kind::timeout: with_block(Code::timeout, source); break;
      case Kind::with: with_block(Code::with, source); break;
      case Kind::handle: with_block(Code::handle, source); break;
      case Kind::serve: with_block(Code::serve, source); break;
      case Kind::select: select(source); break;
      case Kind::if_else: branches(source); break;
      case Kind::for_range:
      case Kind::loop: loop(source); break;
      case Kind::break_loop:
      case Kind::continue_loop: escape(source); break;
    }
    // clang-format on
  }

  void operation(const Statement& source) {
    const std::uint32_t pc = emit(Code::builtin, source);
    if (source.builtin == Builtin::perform) performed_.emplace_back(pc, source.effect);
    if (is_effect(source.builtin)) performed_.emplace_back(pc, to_string(source.builtin));
    program_.tries_locks |= source.builtin == Builtin::try_lock;
  }

  void body(std::uint32_t opener, const Block& statements) {
    open_.push_back(opener);
    block(statements);
    emit({.code = Code::leave, .line = at(opener).line});
    open_.pop_back();
    at(opener).next = here();
  }

  void with_block(Code code, const Statement& source) {
    const std::uint32_t opener = emit(code, source);
    if (code == Code::handle || code == Code::serve) {
      at(opener).effect = effects_.emplace(source.effect, effects_.size()).first->second;
    }
    body(opener, source.body);
  }

  void select(const Statement& source) {
    const std::uint32_t opener = emit(Code::select, source);
    for (const Arm& arm : source.arms) {
      for (std::size_t index = 0; index < 2; ++index) {
        at(opener).arguments.push_back(term(index < arm.arguments.size() ? arm.arguments[index] : Expr{}));
      }
      at(opener).arms.push_back({arm.kind, arm.target ? arm.target->slot : no_index, here()});
      body(opener, arm.body);
    }
  }

  void branches(const Statement& source) {
    const std::uint32_t test = emit(Code::branch, source);
    block(source.body);
    const std::uint32_t skip = emit({.code = Code::jump, .line = source.position.line});
    at(test).operand = here();
    block(source.otherwise);
    at(skip).next = here();
  }

  void loop(const Statement& source) {
    const std::uint32_t line = source.position.line;
    Loop current{.blocks = open_.size()};
    if (source.kind == Kind::for_range) {
      const std::uint32_t counter = new_slots(2);
      Instruction& begin = at(emit(Code::begin_for, source));
      begin.operand = counter;
      const std::uint32_t target = std::exchange(begin.target, no_index);
      current.head = emit({.code = Code::next_for, .line = line, .target = target, .operand = counter});
      current.breaks.push_back(current.head);
    } else {
      current.head = emit({.code = Code::escape, .line = line});
    }
    loops_.push_back(std::move(current));
    block(source.body);
    emit({.code = Code::jump, .line = line, .next = loops_.back().head});
    for (const std::uint32_t exit : loops_.back().breaks) at(exit).next = here();
    loops_.pop_back();
  }

  void escape(const Statement& source) {
    Loop& innermost = loops_.back();
    const std::uint32_t pc = emit({.code = Code::escape,
                                   .line = source.position.line,
                                   .next = innermost.head,
                                   .blocks = static_cast<std::uint32_t>(open_.size() - innermost.blocks)});
    if (source.kind == Kind::break_loop) innermost.breaks.push_back(pc);
  }

  const Scenario& scenario_;
  CompiledScenario program_;
  std::vector<std::uint32_t> open_;
  std::vector<Loop> loops_;
  std::map<std::string, std::uint32_t> strings_;
  std::map<std::string, std::uint32_t> effects_;
  std::vector<std::pair<std::uint32_t, std::string>> performed_;
};

}  // namespace

CompiledScenario compile(const Scenario& scenario, const Limits& limits) {
  return Compiler(scenario, limits).compile_all();
}

}  // namespace twinrun::oracle
