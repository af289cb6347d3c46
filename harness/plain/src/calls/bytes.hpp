// How a function of the C library tells the race detector of the program's memory that it uses.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>

#include "../interception.hpp"

namespace twinrun::plain {

/// Either address may be null. It may take a step.
void note_bytes(Caller caller, const void* read, const void* written, std::size_t size);

[[gnu::always_inline]] inline void note_use(const void* read, const void* written, std::size_t size) {
  if (running) note_bytes(Caller::here(), read, written, size);
}

[[gnu::always_inline]] inline void note_string_read(const char* text) {
  if (running) note_use(text, nullptr, REAL(strlen)(text) + 1);
}

/// For a call that gives how many bytes it has put there, or a negative number.
template <class Count>
[[gnu::always_inline]] inline Count note_filled(void* buffer, std::size_t room, Count count) {
  if (count > 0) note_use(nullptr, buffer, std::min<std::size_t>(count, room));
  return count;
}

}  // namespace twinrun::plain
