// The C library's functions on memory and strings, which make accesses that no compiler has instrumented.
#include <sys/mman.h>

#include <cstring>

#include "../interception.hpp"

namespace twinrun::plain {
namespace {

[[gnu::noinline]] void note_bytes(Caller caller, const void* read, const void* written, std::size_t size) {
  Interception from(caller);
  if (!from || !from.is_watched()) return;
  if (read) from.access(read, size, AccessKind::read);
  if (!written) return;
  if (!from.thread().stack.contains(reinterpret_cast<std::uintptr_t>(written))) ++from.thread().progress;
  from.access(written, size, AccessKind::write);
}

[[gnu::always_inline]] inline void note_use(const void* read, const void* written, std::size_t size) {
  if (running) note_bytes(Caller::here(), read, written, size);
}

}  // namespace

extern "C" {

void* memcpy(void* to, const void* from, std::size_t size) noexcept {
  note_use(from, to, size);
  return REAL(memmove)(to, from, size);
}

void* memmove(void* to, const void* from, std::size_t size) noexcept {
  note_use(from, to, size);
  return REAL(memmove)(to, from, size);
}

void* memset(void* to, int byte, std::size_t size) noexcept {
  note_use(nullptr, to, size);
  return REAL(memset)(to, byte, size);
}

// clang calls these in place of those three.
[[gnu::alias("memcpy")]] void* __tsan_memcpy(void* to, const void* from, std::size_t size) noexcept;
[[gnu::alias("memmove")]] void* __tsan_memmove(void* to, const void* from, std::size_t size) noexcept;
[[gnu::alias("memset")]] void* __tsan_memset(void* to, int byte, std::size_t size) noexcept;

int memcmp(const void* left, const void* right, std::size_t size) noexcept {
  note_use(left, nullptr, size);
  note_use(right, nullptr, size);
  return REAL(memcmp)(left, right, size);
}

std::size_t strlen(const char* text) noexcept {
  const std::size_t length = REAL(strlen)(text);
  note_use(text, nullptr, length + 1);
  return length;
}

char* strcpy(char* to, const char* from) noexcept {
  if (running) note_use(from, to, REAL(strlen)(from) + 1);
  return REAL(strcpy)(to, from);
}

void* mmap(void* wanted, std::size_t size, int protection, int flags, int descriptor, off_t offset) noexcept {
  const Interception from;
  void* start = REAL(mmap)(wanted, size, protection, flags, descriptor, offset);
  if (from && start != MAP_FAILED) from.thread().shadow.forget(reinterpret_cast<std::uintptr_t>(start), size);
  return start;
}

}  // extern "C"

}  // namespace twinrun::plain
