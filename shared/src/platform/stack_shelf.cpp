#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <mutex>
#include <new>

#include <twinrun/platform/stack_shelf.hpp>
#include <twinrun/platform/sync.hpp>

#include "packed_bytes.hpp"
#include "posix.hpp"
#include "stack_pool.hpp"

namespace twinrun::detail {
namespace {

using packing::Word;

/// There is a pattern for each size up to this, so all of them take 8 MiB at most.
constexpr std::size_t most_words_in_pattern = 2048;

/// From the page of `lowest` to the top of its stack.
std::span<std::byte> pages_from(std::byte* lowest, std::span<std::byte> stack) {
  return stack.subspan((lowest - stack.data()) / page_size() * page_size());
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

std::span<const Word> StackShelf::pattern_for(std::size_t words) const {
  if (words > most_words_in_pattern) return {};
  const std::lock_guard held(lock_);
  return patterns_.at(words);
}

std::unique_ptr<StackCopy> StackShelf::copy_of(const Stack& stack, std::span<std::byte> used,
                                               StackCopy::Label label) try {
  const std::span words(reinterpret_cast<const Word*>(used.data()), used.size() / sizeof(Word));
  if (const std::lock_guard held(lock_); words.size() <= most_words_in_pattern && !patterns_.contains(words.size())) {
    std::vector<Word> pattern;
    std::ranges::transform(words, std::back_inserter(pattern), packing::read_unwatched);
    patterns_.emplace(words.size(), std::move(pattern));
  }
  const std::span<const Word> pattern = pattern_for(words.size());
  void* block = ::operator new(sizeof(StackCopy) + packing::pack(words, pattern, nullptr));
  const auto depth = static_cast<std::uint32_t>(std::to_address(stack.memory.end()) - used.data());
  auto* copy = ::new (block) StackCopy{stack.slab, stack.index, depth, static_cast<std::uint32_t>(words.size()), label};
  packing::pack(words, pattern, reinterpret_cast<std::uint8_t*>(copy + 1));
  return std::unique_ptr<StackCopy>(copy);
} catch (const std::bad_alloc&) {
  return nullptr;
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
    const std::span<const Word> pattern = pattern_for(copy.words);
    const auto* packed = reinterpret_cast<const std::uint8_t*>(&copy + 1);
    std::array<Word, 32 * packing::block_words> room;
    for (std::size_t done = 0; done < copy.words; done += room.size()) {
      const std::span part = std::span(room).first(std::min(room.size(), copy.words - done));
      packed = packing::unpack(packed, pattern, done, part);
      if (!write(lowest + done * sizeof(Word), std::as_bytes(part))) return false;
    }
    return true;
  };
  if (!stack.slab->pool.reopen(stack, pages_from(lowest, stack.memory), fill)) {
    sync::invariant_broken("the system refused the memory for a stack that was set aside");
  }
}

}  // namespace twinrun::detail
