#include "slab.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <utility>

#include <twinrun/platform/sanitizers.hpp>
#include <twinrun/platform/sync.hpp>

#include "guard_pages.hpp"
#include "posix.hpp"
#include "valgrind.hpp"

namespace twinrun::detail {
namespace {

/// Under a cap on address space, stacks give out while this much is left. A spawn can report that; the next allocation
/// in a task's ending could not.
constexpr std::size_t heap_room = 64 << 20;

/// The most that a shallow stack holds.
std::size_t shallow_bytes() { return std::max<std::size_t>(32 << 10, page_size()); }

/// Counts from the top of the stack, and stops once it is known not to be shallow.
std::size_t resident_bytes(std::span<std::byte> stack) {
  std::array<unsigned char, 512> pages{};
  std::size_t bytes = 0;
  while (!stack.empty() && bytes <= shallow_bytes()) {
    const std::span<std::byte> part = stack.last(std::min(stack.size(), pages.size() * page_size()));
    if (mincore(part.data(), part.size(), pages.data()) != 0) return bytes + stack.size();
    const auto is_resident = [](unsigned char page) { return (page & 1) != 0; };
    bytes += std::ranges::count_if(std::span(pages).first(part.size() / page_size()), is_resident) * page_size();
    stack = stack.first(stack.size() - part.size());
  }
  return bytes;
}

}  // namespace

std::size_t page_size() {
  static const auto size = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  return size;
}

Slab::Slab(StackPool& owner, std::size_t stack_bytes, std::size_t capacity)
    : pool(owner), stride_(stack_guard_size + stack_bytes), capacity_(capacity) {
  places_.reserve(capacity);
  free_.reserve(capacity);
  void* mapped = mmap(nullptr, stride_ * capacity + heap_room, PROT_READ | PROT_WRITE, stack_mapping, -1, 0);
  if (mapped == MAP_FAILED) throw_errno("twinrun: cannot map memory for another task's stack");
  munmap(mapped, heap_room);
  start_ = static_cast<std::byte*>(mapped) + heap_room;
  madvise(start_, stride_ * capacity, MADV_NOHUGEPAGE);
}

Slab::~Slab() {
  closed_.reset();
  forget_seal();
  std::ranges::for_each(places_, unregister_stack, &Place::registration);
  munmap(start_, stride_ * capacity_);
  forget_guards(places_.size());
}

std::span<std::byte> Slab::memory_of(std::size_t index) const {
  return {start_ + stride_ * index + stack_guard_size, stride_ - stack_guard_size};
}

void Slab::prepare_another() {
  const std::span<std::byte> memory = memory_of(places_.size());
  install_guard(memory.data() - stack_guard_size);
  free_.push_back(places_.size());
  places_.push_back({.registration = register_stack(memory)});
}

Stack Slab::take(std::uint32_t era) {
  const Stack stack = stack_at(free_.back());
  free_.pop_back();
  Place& place = places_[stack.index];
  if (std::exchange(place.trimmed_in, era) != era && place.has_pages) [[unlikely]]
    release_pages(stack.memory.first(stack.memory.size() - shallow_bytes()));
  place.is_free = false;
  place.has_pages = true;
  place.was_spared = false;
  return stack;
}

void Slab::put_back(const Stack& stack) noexcept {
  places_[stack.index].is_free = true;
  free_.push_back(stack.index);
}

void Slab::sweep(std::uint32_t era, std::size_t& allowance) noexcept {
  // Neighbours go in one system call.
  for (std::size_t first = 0, end = 0; first < places_.size(); first = ++end) {
    while (end < places_.size() && should_release(end, era, allowance)) places_[end++].has_pages = false;
    if (end > first) release_pages({start_ + stride_ * first, stride_ * (end - first)});
  }
}

bool Slab::should_release(std::size_t index, std::uint32_t era, std::size_t& allowance) noexcept {
  Place& place = places_[index];
  if (!place.is_free || !place.has_pages || std::exchange(place.trimmed_in, era) == era) return false;
  if (place.was_spared || allowance < shallow_bytes()) return true;
  const std::size_t bytes = resident_bytes(memory_of(index));
  if (bytes > shallow_bytes()) return true;
  allowance -= bytes;
  place.was_spared = true;
  return false;
}

void Slab::scrub(const Stack& stack) noexcept {
  const std::span<std::byte> memory = stack.memory;
  if (under_tsan &&
      mmap(memory.data(), memory.size(), PROT_READ | PROT_WRITE, stack_mapping | MAP_FIXED, -1, 0) == MAP_FAILED) {
    sync::invariant_broken("a stack could not be mapped afresh");
  }
  refresh_stack(memory);
}

}  // namespace twinrun::detail
