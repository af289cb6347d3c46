// The three calls of libbacktrace that twinrun uses. They are declared here because the copy inside libstdc++ comes
// with no header, and has a prefix on each name. libbacktrace.cmake finds a copy and defines that prefix.
#pragma once

#include <cstdint>

namespace twinrun::detail::libbacktrace {

struct State;
using OnError = void (*)(void* data, const char* message, int number);
using OnLine = int (*)(void* data, std::uintptr_t address, const char* file, int line, const char* function);
using OnSymbol = void (*)(void* data, std::uintptr_t address, const char* name, std::uintptr_t start,
                          std::uintptr_t size);

#ifdef TWINRUN_LIBBACKTRACE
inline constexpr bool is_present = true;

State* create_state(const char* program, int threaded, OnError, void* data) asm(TWINRUN_LIBBACKTRACE "create_state");
int pcinfo(State*, std::uintptr_t address, OnLine, OnError, void* data) asm(TWINRUN_LIBBACKTRACE "pcinfo");
int syminfo(State*, std::uintptr_t address, OnSymbol, OnError, void* data) asm(TWINRUN_LIBBACKTRACE "syminfo");
#else
inline constexpr bool is_present = false;

inline State* create_state(const char*, int, OnError, void*) { return nullptr; }
inline int pcinfo(State*, std::uintptr_t, OnLine, OnError, void*) { return 0; }
inline int syminfo(State*, std::uintptr_t, OnSymbol, OnError, void*) { return 0; }
#endif

}  // namespace twinrun::detail::libbacktrace
