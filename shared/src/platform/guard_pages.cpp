// Linux 6.13 can mark guard pages inside a mapping. Before that each guard splits the mapping, and vm.max_map_count
// allows some 32,000. TWINRUN_GUARDS=mprotect takes the old way on any kernel.
#include "guard_pages.hpp"

#include <sys/mman.h>

#include <atomic>
#include <cstdlib>
#include <fstream>
#include <string_view>

#include <twinrun/platform/stacks.hpp>

#include "posix.hpp"
#include "valgrind.hpp"

namespace twinrun::detail {
namespace {

// Older headers lack the names.
constexpr int madv_guard_install = 102;
constexpr int madv_guard_remove = 103;

std::atomic<std::size_t> split_guards = 0;

/// Leaves a sixteenth of the mappings to the rest of the program, which could otherwise not even report the error.
std::size_t most_split_guards() {
  static const std::size_t most = [] {
    std::size_t mappings = 65530;
    std::ifstream("/proc/sys/vm/max_map_count") >> mappings;
    return (mappings - mappings / 16) / 2;
  }();
  return most;
}

}  // namespace

bool kernel_marks_guards() {
  static const bool marks = [] {
    const char* wish = std::getenv("TWINRUN_GUARDS");
    if (on_valgrind() || (wish && std::string_view(wish) == "mprotect")) return false;
    // With no length, this only asks whether the advice is known. An emulator that agrees to any advice follows none.
    return madvise(nullptr, 0, madv_guard_install) == 0 && madvise(nullptr, 0, -1) != 0;
  }();
  return marks;
}

bool mark_pages(std::span<std::byte> pages) { return madvise(pages.data(), pages.size(), madv_guard_install) == 0; }
bool unmark_pages(std::span<std::byte> pages) { return madvise(pages.data(), pages.size(), madv_guard_remove) == 0; }

void install_guard(std::byte* start) {
  if (kernel_marks_guards()) {
    if (mark_pages({start, stack_guard_size})) return;
    // Locked memory refuses the advice, but can still be protected.
    if (errno == EINVAL && mprotect(start, stack_guard_size, PROT_NONE) == 0) return;
    throw_errno("twinrun: cannot guard another task's stack");
  }
  if (split_guards.fetch_add(1) < most_split_guards() && mprotect(start, stack_guard_size, PROT_NONE) == 0) return;
  split_guards.fetch_sub(1);
  throw std::system_error(std::make_error_code(std::errc::not_enough_memory),
                          "twinrun: out of mappings for tasks' stacks (raise vm.max_map_count, or use Linux 6.13)");
}

void forget_guards(std::size_t count) noexcept {
  if (!kernel_marks_guards()) split_guards.fetch_sub(count);
}

}  // namespace twinrun::detail
