#include "leftovers.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include "platform/modules.hpp"
#include "restart/program_heap.hpp"
#include "subject/subject.hpp"

namespace twinrun::internals {
namespace {

using Bytes = std::span<const std::byte>;

/// In order of address.
std::vector<Bytes> live_blocks() {
  const plain::Heap& heap = plain::program_heap();
  std::vector<Bytes> blocks;
  for (std::size_t offset = 0; offset < heap.used().size(); offset += alignof(std::max_align_t)) {
    const std::byte* start = heap.used().data() + offset;
    if (!heap.is_live(start)) continue;
    offset += blocks.emplace_back(start, plain::Heap::size_of(start)).size();
  }
  return blocks;
}

/// Pools and the like outlast a run on purpose. So a block has leaked only if no static variable leads to it.
std::vector<Bytes> leaked_blocks() {
  std::vector<Bytes> unreached = live_blocks();
  std::vector<Bytes> to_scan;
  for (const plain::Module& module : plain::modules()) {
    if (module.is_reset()) to_scan.insert(to_scan.end(), module.variables.begin(), module.variables.end());
  }
  while (!to_scan.empty() && !unreached.empty()) {
    const Bytes memory = to_scan.back();
    to_scan.pop_back();
    for (std::size_t at = -reinterpret_cast<std::uintptr_t>(memory.data()) % sizeof(void*);
         at + sizeof(void*) <= memory.size(); at += sizeof(void*)) {
      const std::byte* target = nullptr;
      std::memcpy(static_cast<void*>(&target), &memory[at], sizeof target);
      if (!plain::Heap::contains(target)) continue;
      const auto block =
          std::ranges::upper_bound(unreached, target, {}, [](Bytes each) { return std::to_address(each.end()); });
      if (block == unreached.end() || target < block->data()) continue;
      to_scan.push_back(*block);
      unreached.erase(block);
    }
  }
  // The first block is the snapshot's own.
  std::erase_if(unreached, [](Bytes block) { return block.data() - plain::program_heap().used().data() <= 16; });
  return unreached;
}

bool has_open_descriptor() {
  constexpr int most_of_a_case = 12;
  for (int descriptor = STDERR_FILENO + 1; descriptor <= most_of_a_case; ++descriptor) {
    if (fcntl(descriptor, F_GETFD) >= 0) return true;
  }
  return false;
}

}  // namespace

std::string describe_leftovers(const plain::ControlledRun& run, bool may_leak_memory) {
  if (const std::size_t stacks = subject::stacks_in_use()) return fmt::format("stacks still in use: {}", stacks);
  if (has_open_descriptor()) return "a descriptor is still open";
  const std::vector<Bytes> leaked = may_leak_memory ? std::vector<Bytes>() : leaked_blocks();
  if (leaked.empty()) return "";
  return "nothing has freed " + run.races.describe_memory(reinterpret_cast<std::uintptr_t>(leaked.front().data()));
}

}  // namespace twinrun::internals
