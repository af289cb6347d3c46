// Which variables can still be read. States that differ only in the others are one state.
#include "program.hpp"

namespace twinrun::oracle {
namespace {

std::uint64_t slot_bit(std::uint32_t slot) { return slot < 64 ? std::uint64_t{1} << slot : 0; }

std::uint64_t slots_read(const CompiledScenario& program, std::uint32_t index) {
  if (index == no_index) return 0;
  const Term& term = program.terms[index];
  if (term.kind == Expr::Kind::variable) return slot_bit(term.value.index());
  return slots_read(program, term.left) | slots_read(program, term.right);
}

/// What is live after an instruction, given what is live before each.
std::uint64_t live_after(const CompiledScenario& program, std::uint32_t pc, const std::vector<std::uint64_t>& before) {
  const Instruction& instruction = program.code[pc];
  const std::uint64_t counter = slot_bit(instruction.operand) | slot_bit(instruction.operand + 1);
  switch (instruction.code) {
    case Code::give:
    case Code::leave:
      return 0;
    case Code::branch:
      return before[instruction.next] | before[instruction.operand];
    case Code::begin_for:
      return before[instruction.next] & ~counter;
    case Code::next_for:
      return before[instruction.next] | (before[pc + 1] & ~slot_bit(instruction.target)) | counter;
    default:
      // The blocks of a statement lie between it and `next`.
      std::uint64_t live = before[instruction.next] & ~slot_bit(instruction.target);
      if (instruction.code >= Code::scope && instruction.code <= Code::serve) live |= before[pc + 1];
      for (const CompiledArm& arm : instruction.arms) live |= before[arm.body];
      return live;
  }
}

}  // namespace

void find_needed_slots(CompiledScenario& program) {
  std::vector<std::uint64_t> before(program.code.size());
  for (std::uint32_t pc = 0; pc < program.code.size(); ++pc) {
    for (const std::uint32_t argument : program.code[pc].arguments) before[pc] |= slots_read(program, argument);
  }
  for (bool changed = true; changed;) {
    changed = false;
    for (std::uint32_t pc = program.code.size(); pc-- > 0;) {
      Instruction& instruction = program.code[pc];
      instruction.needed = live_after(program, pc, before);
      // Any instruction may be the last of any block around it.
      for (std::uint32_t open = instruction.enclosing; open != no_index; open = program.code[open].enclosing) {
        instruction.needed |= before[program.code[open].next];
      }
      changed |= (instruction.needed & ~before[pc]) != 0;
      before[pc] |= instruction.needed;
    }
  }
}

}  // namespace twinrun::oracle
