#pragma once

#include <dlfcn.h>

#include <atomic>

namespace twinrun::plain {

/// The definition that this library's hides. `cache` is filled in with no guard, since guards are intercepted too.
template <class Function>
[[gnu::always_inline]] inline Function* next_definition(std::atomic<void*>& cache, const char* name) noexcept {
  void* found = cache.load(std::memory_order_relaxed);
  if (!found) [[unlikely]]
    cache.store(found = dlsym(RTLD_NEXT, name), std::memory_order_relaxed);
  return reinterpret_cast<Function*>(found);
}

}  // namespace twinrun::plain

/// `REAL(read)(descriptor, buffer, size)` calls the system's own function.
#define REAL(name) REAL_AS(decltype(name), #name)
#define REAL_AS(Function, symbol)                                      \
  [] {                                                                 \
    static constinit std::atomic<void*> cache;                         \
    return ::twinrun::plain::next_definition<Function>(cache, symbol); \
  }()
