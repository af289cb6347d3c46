// A closed stack has its pages marked as guards. Marks need page tables, which for a stack of the default size take
// more room than its copy does. So once all of a slab's stacks are closed it is *sealed*: one inaccessible mapping with
// no page tables takes its place.
//
// Where the kernel has no marks, each stack is a mapping of its own, and is closed by protecting that.
#include <sys/mman.h>

#include <new>

#include "guard_pages.hpp"
#include "slab.hpp"

namespace twinrun::detail {
namespace {

constexpr int read_and_write = PROT_READ | PROT_WRITE;

bool protect(std::span<std::byte> pages, int protection) {
  return mprotect(pages.data(), pages.size(), protection) == 0;
}

bool take_pages_away(std::span<std::byte> stack) {
  if (kernel_marks_guards()) return mark_pages(stack);
  return protect(stack, PROT_NONE) && (madvise(stack.data(), stack.size(), MADV_DONTNEED), true);
}

}  // namespace

bool Slab::close(std::uint32_t index, std::span<std::byte> used, const Schedulable& task,
                 FunctionRef<bool()> copy) noexcept {
  try {
    if (!closed_) closed_.emplace(all(), capacity_);
  } catch (const std::bad_alloc&) {
    return false;
  }
  closed_->set_owner(index, &task);
  const bool is_closed = protect(used, PROT_READ) && copy() && take_pages_away(memory_of(index));
  // This joins the pieces of the mapping again.
  if (!is_closed || kernel_marks_guards()) protect(used, read_and_write);
  if (!is_closed) {
    closed_->set_owner(index, nullptr);
  } else if (++closed_count_ == capacity_ && kernel_marks_guards() && !second_build::active) {
    seal();
  }
  return is_closed;
}

bool Slab::reopen(std::uint32_t index, std::span<std::byte> used, FunctionRef<bool()> fill) noexcept {
  const std::span<std::byte> stack = memory_of(index);
  if (is_sealed_ && !unseal()) return false;
  if (kernel_marks_guards() && !(protect(used, PROT_NONE) && unmark_pages(stack))) return false;
  if (!fill() || !protect(kernel_marks_guards() ? used : stack, read_and_write)) return false;
  closed_->set_owner(index, nullptr);
  --closed_count_;
  return true;
}

void Slab::seal() noexcept {
  is_sealed_ = mmap(start_, all().size(), PROT_NONE, stack_mapping | MAP_FIXED, -1, 0) != MAP_FAILED;
  madvise(start_, all().size(), MADV_NOHUGEPAGE);
}

bool Slab::unseal() noexcept {
  is_sealed_ = !(mark_pages(all()) && protect(all(), read_and_write));
  return !is_sealed_;
}

}  // namespace twinrun::detail
