#include "closed_stacks.hpp"

#include <alloca.h>
#include <sys/mman.h>

#include <cstdint>
#include <mutex>

#include <twinrun/platform/stacks.hpp>
#include <twinrun/platform/sync.hpp>

namespace twinrun::detail {
namespace {

// Its holder touches no stack but its own, so the handler never waits for the thread that it has interrupted.
constinit sync::Lock all_closed_lock;
constinit List<ClosedStacks> all_closed;

void protect_frames(std::span<std::byte> pages, int protection) {
  if (mprotect(pages.data(), pages.size(), protection) == 0) return;
  sync::invariant_broken("too many tasks wait in a seeded run with compact stacks (raise vm.max_map_count)");
}

}  // namespace

ClosedStacks::ClosedStacks(std::span<std::byte> memory, std::size_t count) : memory_(memory), owners_(count) {
  const std::lock_guard held(all_closed_lock);
  all_closed.push_back(*this);
}

ClosedStacks::~ClosedStacks() {
  const std::lock_guard held(all_closed_lock);
  all_closed.remove(*this);
}

std::optional<const Schedulable*> ClosedStacks::owner_at(const std::byte* address) noexcept {
  const std::lock_guard held(all_closed_lock);
  for (const ClosedStacks* stacks = all_closed.front(); stacks; stacks = stacks->next) {
    const std::span<std::byte> memory = stacks->memory_;
    if (address < memory.data() || address >= memory.data() + memory.size()) continue;
    return stacks->owners_[(address - memory.data()) / (memory.size() / stacks->owners_.size())].load();
  }
  return std::nullopt;
}

[[gnu::noinline]] void leave_gap(FunctionRef<void(std::byte*)> below) {
  auto* gap = static_cast<std::byte*>(alloca(page_size()));
  below(gap + -reinterpret_cast<std::uintptr_t>(gap) % page_size());
}

ClosedFrames::ClosedFrames(std::span<std::byte> pages, const Schedulable& task) : pages_(pages), listed_(pages, 1) {
  listed_.set_owner(0, &task);
  protect_frames(pages_, PROT_NONE);
}

ClosedFrames::~ClosedFrames() { protect_frames(pages_, PROT_READ | PROT_WRITE); }

}  // namespace twinrun::detail
