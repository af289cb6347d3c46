// Calls and control flow.
#include <fmt/format.h>

#include <new>
#include <system_error>

#include "interpreter.hpp"

namespace twinrun::runner {
namespace {

/// About what an open call or block touches of its task's stack.
constexpr std::size_t bytes_of_level = 1 << 10;

std::uintptr_t stack_position() { return reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)); }

}  // namespace

Interpreter::Level::Level(Interpreter& interpreter, std::uint32_t line, std::size_t variables)
    : interpreter_(interpreter), bytes_(bytes_of_level + variables * sizeof(Value)) {
  Session& session = interpreter.session_;
  if (interpreter.task_.depth >= session.limits.depth) session.refuse(&oracle::Limits::depth, line);
  session.take_memory(bytes_, line);
  ++interpreter.task_.depth;
}

Interpreter::Level::~Level() {
  --interpreter_.task_.depth;
  interpreter_.session_.return_memory(bytes_);
}

void Interpreter::begin_task() { task_.stack_floor = stack_position() - session_.options.stack_room; }

void Interpreter::run_scenario() {
  begin_task();
  const oracle::Scenario& scenario = session_.scenario;
  for (std::size_t index = 0; index < scenario.lets.size(); ++index) {
    const oracle::Let& let = scenario.lets[index];
    const Level level(*this, let.position.line, let.variables.size());
    Frame frame{std::vector<Value>(let.variables.size())};
    const Flow flow = execute(let.value, frame);
    if (flow.is(Flow::Kind::cancelled)) return;
    session_.constants[index] = flow.value;
    if (Object* object = object_in(flow.value)) object->label = let.name;
  }
  const oracle::Function& main = scenario.functions[scenario.main];
  call(main, {}, main.position.line);
}

void Interpreter::run_task(const oracle::Function& function, std::vector<Value> arguments) {
  if (run_.over()) return;
  begin_task();
  const std::size_t bytes = function.variables.size() * sizeof(Value);
  session_.take_memory(bytes, function.position.line);
  arguments.resize(function.variables.size());
  Frame frame{std::move(arguments)};
  task_.result = block(function.body, frame).value;
  session_.return_memory(bytes);
}

Flow Interpreter::call(const oracle::Function& function, std::vector<Value> arguments, std::uint32_t line) {
  const Level level(*this, line, function.variables.size());
  arguments.resize(function.variables.size());
  Frame frame{std::move(arguments)};
  const Flow flow = block(function.body, frame);
  return flow.is(Flow::Kind::returned) ? Flow::giving(flow.value) : flow;
}

Flow Interpreter::block(const oracle::Block& statements, Frame& frame) {
  for (const Statement& statement : statements) {
    if (Flow flow = execute(statement, frame); !flow.is(Flow::Kind::finished)) return flow;
  }
  return {};
}

Flow Interpreter::nested_block(const oracle::Block& statements, Frame& frame, std::uint32_t line) {
  const Level level(*this, line);
  return block(statements, frame);
}

Flow Interpreter::execute(const Statement& statement, Frame& frame) {
  count_statement(statement.position.line);
  check_stack(statement.position.line);
  const std::vector<oracle::Expr>& arguments = statement.arguments;
  switch (statement.kind) {
    case Statement::Kind::if_else:
      return block(in(frame).integer_of(arguments[0]) != 0 ? statement.body : statement.otherwise, frame);
    case Statement::Kind::for_range:
    case Statement::Kind::loop:
      return repeat(statement, frame);
    case Statement::Kind::break_loop:
      return {Flow::Kind::broke};
    case Statement::Kind::continue_loop:
      return {Flow::Kind::continued};
    case Statement::Kind::return_value:
      return {Flow::Kind::returned, arguments.empty() ? Symbol::ok : in(frame).value_of(arguments[0])};
    default:
      const Flow flow = statement.kind == Statement::Kind::assign ? Flow::giving(in(frame).value_of(arguments[0]))
                                                                  : complete_action(statement, frame);
      if (flow.is(Flow::Kind::finished) && statement.target) frame.variables[statement.target->slot] = flow.value;
      return flow;
  }
}

Flow Interpreter::repeat(const Statement& loop, Frame& frame) {
  const bool counts = loop.kind == Statement::Kind::for_range;
  Integer next = counts ? in(frame).integer_of(loop.arguments[0]) : 0;
  const Integer end = counts ? in(frame).integer_of(loop.arguments[1]) : 0;
  while (!counts || next < end) {
    count_statement(loop.position.line);
    if (counts) frame.variables[loop.target->slot] = next++;
    const Flow flow = block(loop.body, frame);
    if (flow.is(Flow::Kind::broke)) break;
    if (flow.is(Flow::Kind::returned) || flow.is(Flow::Kind::cancelled)) return flow;
  }
  return {};
}

Flow Interpreter::complete_action(const Statement& action, Frame& frame) {
  Flow flow;
  try {
    flow = act(action, frame);
    if (action.catches && flow.is(Flow::Kind::cancelled)) flow = Flow::giving(Symbol::cancelled);
  } catch (const ScenarioPanic&) {
    if (!action.catches) throw;
    flow = Flow::giving(Symbol::panicked);
  } catch (const std::system_error& error) {
    session_.refuse_early(&oracle::Limits::tasks,
                          fmt::format("the system has no room for a task ({})", error.code().message()),
                          action.position.line);
  } catch (const std::bad_alloc&) {
    session_.refuse_early(&oracle::Limits::memory, "the system is out of memory", action.position.line);
  }
  // After the verdict nothing stops a cancellation, so every task gets out at its next action.
  return run_.over() ? Flow::cancellation() : flow;
}

Flow Interpreter::act(const Statement& action, Frame& frame) {
  const std::uint32_t line = action.position.line;
  // clang-format off
  switch (action.kind) {
    case Statement::Kind::call: return call(session_.scenario.functions[action.function], arguments_of(action, frame), line);
    case Statement::Kind::spawn: return spawn(action, frame);
    case Statement::Kind::scope: return scope(action, frame);
    case Statement::Kind::shield: return shield(action, frame);
    case Statement::Kind::timeout: return timeout(action, frame);
    case Statement::Kind::with: return with(action, frame);
    case Statement::Kind::select: return select(action, frame);
    case Statement::Kind::handle: return handle(action, frame);
    case Statement::Kind::serve: return serve(action, frame);
    default: return operate(action, frame);
  }
  // clang-format on
}

std::vector<Value> Interpreter::arguments_of(const Statement& call, const Frame& frame) const {
  std::vector<Value> values;
  values.reserve(session_.scenario.functions[call.function].variables.size());
  for (const oracle::Expr& argument : call.arguments) values.push_back(in(frame).value_of(argument));
  return values;
}

void Interpreter::count_statement(std::uint32_t line) {
  if (++task_.idle_steps > session_.limits.idle_steps) session_.refuse(&oracle::Limits::idle_steps, line);
  constexpr std::uint64_t batch = 64;  // Threads would fight over a counter that every statement updates.
  if (++task_.statements % batch == 0) session_.count_work(batch, line);
}

/// Stacks are sized for the depth limit, but no stack can be as large as that limit can be set.
void Interpreter::check_stack(std::uint32_t line) {
  if (stack_position() < task_.stack_floor)
    session_.refuse_early(&oracle::Limits::depth, "a task's stack is full", line);
}

}  // namespace twinrun::runner
