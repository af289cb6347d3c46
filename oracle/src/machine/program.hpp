// A scenario as flat code, so that where a task stands is one number for each open call.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include <twinrun/oracle/limits.hpp>
#include <twinrun/oracle/scenario.hpp>

#include "value.hpp"

namespace twinrun::oracle {

/// A node of an expression. Its operands are indices in `CompiledScenario::terms`.
struct Term {
  Expr::Kind kind = Expr::Kind::integer;
  Value value;  ///< A literal; for a variable or a constant, `data` is the slot.
  std::uint32_t left = no_index;
  std::uint32_t right = no_index;
};

// clang-format off
enum class Code : std::uint8_t {
  assign, define,      // `define` makes the constant `operand`
  jump, branch,        // `branch` goes to `operand` on 0
  begin_for, next_for, // the counter is in slot `operand`, and its bound in the next
  escape,              // leaves `blocks` blocks and goes to `next`
  give, leave,         // `return`, and the end of a block
  builtin, call, spawn, scope, shield, timeout, with, select, handle, serve,
  take_request, run_handler, give_answer,  // the loop of a server
};
// clang-format on

struct CompiledArm {
  Arm::Kind kind = Arm::Kind::recv;
  std::uint32_t target = no_index;
  std::uint32_t body = 0;
};

struct Instruction {
  Code code = Code::jump;
  Builtin builtin = Builtin::yield;
  bool catches = false;
  std::uint32_t line = 0;
  std::uint32_t target = no_index;  ///< The slot that takes the result.
  std::uint32_t next = no_index;    ///< What follows the whole statement. Its block starts right after the instruction.
  std::uint32_t operand = 0;        ///< A routine, unless `Code` says otherwise.
  std::uint32_t effect = no_index;  ///< None also if nothing in the scenario handles it.
  std::uint32_t blocks = 0;         ///< For `spawn` and `cancel()`: how many lie between it and its scope.
  std::uint32_t enclosing = no_index;    ///< The instruction that opened the block around it, in the same routine.
  std::vector<std::uint32_t> arguments;  ///< Terms. A select has two for each arm.
  std::vector<CompiledArm> arms;
  std::uint64_t needed = 0;  ///< Which of the first 64 slots may still be read, once the arguments have been.
};

struct Routine {
  std::string name;
  std::uint32_t entry = 0;
  std::uint32_t slots = 0;
};

/// The slots of a server's frame.
enum ServerSlot : std::uint8_t { requests_slot, answers_slot, handler_slot, message_slot, server_slots };

struct CompiledScenario {
  std::string file;
  Limits limits;
  std::vector<Instruction> code;
  std::vector<Term> terms;
  std::vector<std::string> strings;  ///< Without repeats, so that equal strings are equal values.
  std::vector<Routine> routines;     ///< The scenario's functions come first, in order.
  std::uint32_t start = 0;           ///< The routine that makes the constants and calls `main`.
  std::uint32_t server = 0;
  std::size_t constants = 0;
  bool tries_locks = false;
};

CompiledScenario compile(const Scenario& scenario, const Limits& limits);

/// Sets `needed` in every instruction.
void find_needed_slots(CompiledScenario& program);

/// Gives an unset value if the expression panics.
Value evaluate(const CompiledScenario& program, std::uint32_t term, std::span<const Value> slots,
               std::span<const Value> constants);

}  // namespace twinrun::oracle
