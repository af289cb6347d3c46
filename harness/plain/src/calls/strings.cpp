// The C library's functions that search, copy and split strings.
#include <cstring>

#include "bytes.hpp"

namespace twinrun::plain {
namespace {

/// Where strtok goes on. All threads share it.
constinit char* strtok_position = nullptr;

/// A search reads up to what it finds.
[[gnu::always_inline]] inline char* note_search(const char* text, char* found, std::size_t size_found = 1) {
  found ? note_use(text, nullptr, found - text + size_found) : note_string_read(text);
  return found;
}

/// `rest` is where the next call goes on. If that is past the token's end, the end was written over a separator.
[[gnu::always_inline]] inline char* note_token(char* token, const char* rest) {
  if (!running || !token) return token;
  const std::size_t length = REAL(strlen)(token);
  note_use(token, nullptr, length + 1);
  if (rest && rest > token + length) note_use(nullptr, token + length, 1);
  return token;
}

[[gnu::always_inline]] inline char* split(char* text, const char* separators, char** rest) {
  note_use(nullptr, static_cast<void*>(rest), sizeof *rest);
  char* token = REAL(strtok_r)(text, separators, rest);
  return note_token(token, *rest);
}

}  // namespace

extern "C" {

// C++ has two overloads of each of these, so here it goes by another name.
void* find_byte(const void* bytes, int byte, std::size_t size) noexcept __asm__("memchr");
char* find_letter(const char* text, int letter) noexcept __asm__("strchr");
char* find_last_letter(const char* text, int letter) noexcept __asm__("strrchr");
char* find_text(const char* text, const char* part) noexcept __asm__("strstr");

void* find_byte(const void* bytes, int byte, std::size_t size) noexcept {
  void* found = REAL_AS(void*(const void*, int, std::size_t), "memchr")(bytes, byte, size);
  note_use(bytes, nullptr, found ? static_cast<char*>(found) - static_cast<const char*>(bytes) + 1 : size);
  return found;
}

char* find_letter(const char* text, int letter) noexcept {
  return note_search(text, REAL_AS(char*(const char*, int), "strchr")(text, letter));
}

char* find_last_letter(const char* text, int letter) noexcept {
  note_string_read(text);
  return REAL_AS(char*(const char*, int), "strrchr")(text, letter);
}

char* find_text(const char* text, const char* part) noexcept {
  note_string_read(part);
  return note_search(text, REAL_AS(char*(const char*, const char*), "strstr")(text, part), REAL(strlen)(part));
}

char* strdup(const char* text) noexcept {
  note_string_read(text);
  return REAL(strdup)(text);
}

char* strncat(char* to, const char* from, std::size_t most) noexcept {
  if (running) {
    const std::size_t length = strnlen(from, most);
    note_use(from, nullptr, length);
    note_use(nullptr, to + REAL(strlen)(to), length + 1);
  }
  return REAL(strncat)(to, from, most);
}

char* strtok(char* text, const char* separators) noexcept { return split(text, separators, &strtok_position); }

char* strtok_r(char* text, const char* separators, char** rest) noexcept { return split(text, separators, rest); }

char* strsep(char** rest, const char* separators) noexcept {
  note_use(nullptr, static_cast<void*>(rest), sizeof *rest);
  char* token = REAL(strsep)(rest, separators);
  return note_token(token, *rest);
}

}  // extern "C"

}  // namespace twinrun::plain
