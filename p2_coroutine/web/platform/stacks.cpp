// Shadow stacks come from the heap. Linear memory has no guard pages, so each move of the stack's pointer is checked
// instead, and it never shrinks, so there is nothing to sweep.
#include <cstdio>
#include <cstdlib>
#include <system_error>

#include <twinrun/core/task_record.hpp>
#include <twinrun/platform/stack_sweeps.hpp>
#include <twinrun/platform/stacks.hpp>

namespace twinrun::detail {

class StackPool {};

Stacks::Stacks(const StackSettings& settings, std::size_t overhead, std::size_t /*spares*/)
    : overhead_(overhead), usual_size_(settings.stack_size), usual_(nullptr) {
  static constinit const std::atomic<bool> never = false;
  usual_is_low_ = &never;
}

Stacks::~Stacks() = default;

Stack Stacks::take(std::size_t stack_size) {
  constexpr std::size_t alignment = 64;
  const std::size_t bytes = (stack_size + overhead_ + stack_reserve + alignment - 1) / alignment * alignment;
  auto* memory = static_cast<std::byte*>(std::aligned_alloc(alignment, bytes));
  if (memory == nullptr) {
    throw std::system_error(std::make_error_code(std::errc::not_enough_memory),
                            "twinrun: WebAssembly's memory has no room for another stack; see Config::stack_size");
  }
  return {.memory = {memory, bytes}};
}

void Stacks::give_back(const Stack& stack) noexcept { std::free(stack.memory.data()); }

void Stacks::keep_some_in_hand(std::size_t /*stack_size*/) {}

void sweep_stacks() noexcept {}

bool SweepSchedule::plan_afresh() noexcept { return false; }

bool SweepSchedule::claim_if_due() noexcept { return false; }

void watch_for_overflow() {}

/// Either of the running task's stacks is used up.
extern "C" [[noreturn]] void twinrun_report_overflow() {
  const TaskRecord* task = current_task();
  std::fprintf(stderr, "twinrun: stack overflow in %s; see Config::stack_size\n",
               task != nullptr ? ("task " + label_of(*task)).c_str() : "no task");
  std::abort();
}

}  // namespace twinrun::detail
