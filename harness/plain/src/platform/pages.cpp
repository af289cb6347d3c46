#include "pages.hpp"

#include <sys/mman.h>

#include <cstdlib>
#include <cstring>

#include <twinrun/platform/process.hpp>

namespace twinrun::plain {

std::byte* reserve_pages(std::size_t size, std::uintptr_t address) noexcept {
  const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (address != 0 ? MAP_FIXED_NOREPLACE : 0);
  void* start = mmap(reinterpret_cast<void*>(address), size, PROT_READ | PROT_WRITE, flags, -1, 0);
  if (start != MAP_FAILED) return static_cast<std::byte*>(start);
  detail::write_error("twinrun: cannot reserve address space for an instrumented program; see ulimit -v\n");
  std::_Exit(3);
}

void free_pages(void* start, std::size_t size) noexcept { munmap(start, size); }

void zero_bytes(std::byte* start, std::size_t size) noexcept {
  constexpr std::size_t long_stretch = 1 << 20;
  constexpr std::size_t page = 4096;
  if (size >= long_stretch) {
    const std::size_t head = -reinterpret_cast<std::uintptr_t>(start) % page;
    const std::size_t whole = (size - head) / page * page;
    std::memset(start, 0, head);
    madvise(start + head, whole, MADV_DONTNEED);
    start += head + whole;
    size -= head + whole;
  }
  std::memset(start, 0, size);
}

}  // namespace twinrun::plain
