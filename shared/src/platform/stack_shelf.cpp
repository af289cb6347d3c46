#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <new>

#include <twinrun/platform/stack_shelf.hpp>
#include <twinrun/platform/sync.hpp>

#include "packed_bytes.hpp"
#include "posix.hpp"
#include "stack_pool.hpp"

namespace twinrun::detail {
namespace {

/// From the page of `lowest` to the top of its stack.
std::span<std::byte> pages_from(std::byte* lowest, std::span<std::byte> stack) {
  return stack.subspan((lowest - stack.data()) / page_size() * page_size());
}

std::unique_ptr<StackCopy> copy_of(const Stack& stack, std::span<std::byte> used, StackCopy::Label label) {
  void* block = ::operator new(sizeof(StackCopy) + pack(used.data(), used.size(), nullptr), std::nothrow);
  if (!block) return nullptr;
  const auto depth = static_cast<std::uint32_t>(std::to_address(stack.memory.end()) - used.data());
  auto* copy = ::new (block) StackCopy{stack.slab, stack.index, depth, static_cast<std::uint32_t>(used.size()), label};
  pack(used.data(), used.size(), reinterpret_cast<std::byte*>(copy + 1));
  return std::unique_ptr<StackCopy>(copy);
}

}  // namespace

StackShelf::StackShelf() {
  if constexpr (second_build::active) return;
  // Through this file a process can write to pages that its own threads may not touch, unless the kernel forbids it.
  own_memory_ = open("/proc/self/mem", O_WRONLY | O_CLOEXEC);
  if (own_memory_ < 0) throw_errno("twinrun: compact stacks need /proc/self/mem");
  void* page = mmap(nullptr, page_size(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  const bool works = write(static_cast<std::byte*>(page), std::array{std::byte{1}});
  const std::error_code refusal = last_error();
  munmap(page, page_size());
  if (works) return;
  close(own_memory_);
  throw std::system_error(refusal, "twinrun: compact stacks need the kernel's proc_mem.force_override=always");
}

StackShelf::~StackShelf() {
  if constexpr (!second_build::active) close(own_memory_);
}

bool StackShelf::write(std::byte* closed, std::span<const std::byte> bytes) const noexcept {
  if constexpr (second_build::active) return std::ranges::copy(bytes, closed), true;
  return pwrite(own_memory_, bytes.data(), bytes.size(), reinterpret_cast<off_t>(closed)) == std::ssize(bytes);
}

std::unique_ptr<StackCopy> StackShelf::set_aside(Stack stack, std::span<std::byte> used, StackCopy::Label label,
                                                 const Schedulable& task) noexcept {
  std::unique_ptr<StackCopy> copy;
  const auto make_copy = [&] { return (copy = copy_of(stack, used, label)) != nullptr; };
  if (!stack.slab->pool.close(stack, pages_from(used.data(), stack.memory), task, make_copy)) return nullptr;
  // There no page is ever closed. This shows any use meanwhile as a race, or as a wrong value.
  if constexpr (second_build::active) std::ranges::fill(used, std::byte{0xa5});
  return copy;
}

void StackShelf::bring_back(const StackCopy& copy) const noexcept {
  const Stack stack = copy.slab->stack_at(copy.index);
  std::byte* const lowest = stack.memory.last(copy.depth).data();
  const auto fill = [&] {
    const auto* packed = reinterpret_cast<const std::byte*>(&copy + 1);
    std::array<std::byte, 2048> room;
    for (std::size_t done = 0; done < copy.size; done += room.size()) {
      const std::span part = std::span(room).first(std::min(room.size(), copy.size - done));
      packed = unpack(packed, part);
      if (!write(lowest + done, part)) return false;
    }
    return true;
  };
  if (!stack.slab->pool.reopen(stack, pages_from(lowest, stack.memory), fill)) {
    sync::invariant_broken("the system refused the memory for a stack that was set aside");
  }
}

}  // namespace twinrun::detail
