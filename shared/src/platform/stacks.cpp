#include <twinrun/platform/stacks.hpp>

#include "stack_pool.hpp"

namespace twinrun::detail {
namespace {

/// A seeded run with compact stacks leaves a page on either side of the frames that it closes.
constexpr std::size_t gaps_around_frames = 2;

std::size_t bytes_for(std::size_t stack_size, std::size_t overhead) {
  return (stack_size + overhead + stack_reserve + page_size() - 1) / page_size() * page_size();
}

}  // namespace

Stacks::Stacks(const StackSettings& settings, std::size_t overhead, std::size_t spares)
    : overhead_(overhead + (settings.compact ? gaps_around_frames * page_size() : 0)),
      usual_size_(settings.stack_size) {
  const std::size_t bytes = bytes_for(usual_size_, overhead_);
  if (settings.fixed_stacks) fixed_ = std::make_unique<StackPool>(bytes, *settings.fixed_stacks + spares);
  usual_ = fixed_ ? fixed_.get() : &StackPool::of_process(bytes);
  usual_is_low_ = &usual_->is_low;
}

Stacks::~Stacks() = default;

StackPool& Stacks::pool_for(std::size_t stack_size) {
  return fixed_ || stack_size == usual_size_ ? *usual_ : StackPool::of_process(bytes_for(stack_size, overhead_));
}

Stack Stacks::take(std::size_t stack_size) { return pool_for(stack_size).take(); }

void Stacks::keep_some_in_hand(std::size_t stack_size) { pool_for(stack_size).keep_some_in_hand(); }

void Stacks::give_back(const Stack& stack) noexcept { stack.slab->pool.give_back(stack); }

}  // namespace twinrun::detail
