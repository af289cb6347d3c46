// A stack is closed in one of two ways. Marking its pages as guards leaves the slab one mapping, but needs page tables,
// which for a stack of the default size take more room than its copy does. Protecting it needs none, but makes each
// open stack a mapping of its own, and a process can have only some 65,000.
//
// So a slab uses marks until all of its stacks are closed. Then it is *sealed*: one protected mapping takes its place,
// and it goes on by protection for as long as sealed slabs have few open stacks. A kernel with no marks always
// protects.
#include <sys/mman.h>

#include <atomic>
#include <new>
#include <utility>

#include "guard_pages.hpp"
#include "slab.hpp"

namespace twinrun::detail {
namespace {

constexpr int read_and_write = PROT_READ | PROT_WRITE;

/// Each takes two mappings.
constexpr std::size_t most_open_in_sealed = 12'000;
constinit std::atomic<std::size_t> open_in_sealed = 0;

bool protect(std::span<std::byte> pages, int protection) {
  return mprotect(pages.data(), pages.size(), protection) == 0;
}

}  // namespace

bool Slab::uses_marks() const { return kernel_marks_guards() && !is_sealed_; }

bool Slab::close(std::uint32_t index, std::span<std::byte> used, const Schedulable& task,
                 FunctionRef<bool()> copy) noexcept {
  try {
    if (!closed_) closed_.emplace(all(), capacity_);
  } catch (const std::bad_alloc&) {
    return false;
  }
  const std::span<std::byte> stack = memory_of(index);
  closed_->set_owner(index, &task);
  const bool is_closed =
      protect(used, PROT_READ) && copy() && (uses_marks() ? mark_pages(used) : protect(stack, PROT_NONE));
  // This joins the pieces of the mapping again.
  if (!is_closed || uses_marks()) protect(used, read_and_write);
  if (!is_closed) {
    closed_->set_owner(index, nullptr);
    return false;
  }
  release_pages(stack);
  if (is_sealed_) --open_in_sealed;
  if (++closed_count_ == capacity_ && kernel_marks_guards() && !second_build::active) seal();
  return true;
}

bool Slab::reopen(std::uint32_t index, std::span<std::byte> used, FunctionRef<bool()> fill) noexcept {
  if (is_sealed_ && open_in_sealed >= most_open_in_sealed && !unseal()) return false;
  const std::span<std::byte> stack = memory_of(index);
  if (uses_marks() && !(protect(used, PROT_NONE) && unmark_pages(stack))) return false;
  if (!fill() || !protect(uses_marks() ? used : stack, read_and_write)) return false;
  closed_->set_owner(index, nullptr);
  --closed_count_;
  if (is_sealed_) ++open_in_sealed;
  return true;
}

void Slab::seal() noexcept {
  if (mmap(start_, all().size(), PROT_NONE, stack_mapping | MAP_FIXED, -1, 0) != MAP_FAILED) is_sealed_ = true;
  madvise(start_, all().size(), MADV_NOHUGEPAGE);
}

bool Slab::unseal() noexcept {
  for (std::size_t index = 0; index < capacity_; ++index) {
    if (!mark_pages(all().subspan(stride_ * index, closed_->owner(index) ? stride_ : stack_guard_size))) return false;
  }
  if (!protect(all(), read_and_write)) return false;
  forget_seal();
  return true;
}

void Slab::forget_seal() noexcept {
  if (std::exchange(is_sealed_, false)) open_in_sealed -= capacity_ - closed_count_;
}

}  // namespace twinrun::detail
