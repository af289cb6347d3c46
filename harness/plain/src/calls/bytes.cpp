// The C library's functions on memory and strings, which make accesses that no compiler has instrumented.
#include "bytes.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdarg>
#include <cstdio>
#include <cstring>

#include "../hooks/accesses.hpp"

namespace twinrun::plain {
namespace {

/// Two strings are read up to their first difference.
[[gnu::always_inline]] inline void note_comparison(const char* left, const char* right, std::size_t most) {
  if (!running) return;
  std::size_t same = 0;
  while (same < most && left[same] == right[same] && left[same] != '\0') ++same;
  note_use(left, nullptr, std::min(same + 1, most));
  note_use(right, nullptr, std::min(same + 1, most));
}

[[gnu::always_inline]] inline int note_formatted(char* to, std::size_t room, int length) {
  if (length >= 0) note_use(nullptr, to, std::min<std::size_t>(length + 1, room));
  return length;
}

}  // namespace

[[gnu::noinline]] void note_bytes(Caller caller, const void* read, const void* written, std::size_t size) {
  Interception from(caller);
  if (!from || !from.is_watched()) return;
  if (size != 0 && read) step_if_racing(from, read, AccessKind::read);
  if (size != 0 && written) step_if_racing(from, written, AccessKind::write);
  if (read) from.access(read, size, AccessKind::read);
  if (!written) return;
  if (!from.thread().stack.contains(reinterpret_cast<std::uintptr_t>(written))) ++from.thread().progress;
  from.access(written, size, AccessKind::write);
}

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

// clang calls this where only equality matters.
[[gnu::alias("memcmp")]] int bcmp(const void* left, const void* right, std::size_t size) noexcept;

int strcmp(const char* left, const char* right) noexcept {
  note_comparison(left, right, SIZE_MAX);
  return REAL(strcmp)(left, right);
}

int strncmp(const char* left, const char* right, std::size_t most) noexcept {
  note_comparison(left, right, most);
  return REAL(strncmp)(left, right, most);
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

char* stpcpy(char* to, const char* from) noexcept {
  if (running) note_use(from, to, REAL(strlen)(from) + 1);
  return REAL(stpcpy)(to, from);
}

char* strncpy(char* to, const char* from, std::size_t size) noexcept {
  if (running) note_use(from, nullptr, std::min(strnlen(from, size) + 1, size));
  note_use(nullptr, to, size);
  return REAL(strncpy)(to, from, size);
}

char* strcat(char* to, const char* from) noexcept {
  if (running) note_use(from, to + REAL(strlen)(to), REAL(strlen)(from) + 1);
  return REAL(strcat)(to, from);
}

int vsnprintf(char* to, std::size_t room, const char* format, std::va_list values) noexcept {
  return note_formatted(to, room, REAL(vsnprintf)(to, room, format, values));
}

int snprintf(char* to, std::size_t room, const char* format, ...) noexcept {
  std::va_list values;
  va_start(values, format);
  const int length = REAL(vsnprintf)(to, room, format, values);
  va_end(values);
  return note_formatted(to, room, length);
}

int sprintf(char* to, const char* format, ...) noexcept {
  std::va_list values;
  va_start(values, format);
  const int length = vsprintf(to, format, values);
  va_end(values);
  return note_formatted(to, SIZE_MAX, length);
}

void* mmap(void* wanted, std::size_t size, int protection, int flags, int descriptor, off_t offset) noexcept {
  const Interception from;
  void* start = REAL(mmap)(wanted, size, protection, flags, descriptor, offset);
  if (from && start != MAP_FAILED) from.thread().shadow.forget(reinterpret_cast<std::uintptr_t>(start), size);
  return start;
}

}  // extern "C"

}  // namespace twinrun::plain
