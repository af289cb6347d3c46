// What `./dev mutate` puts into its copy of the library, so that one build holds every derived mutant.
#pragma once

#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <string_view>

namespace twinrun::mutation {

/// The helper's own copy of the library is the engine of its search, and so stays whole.
inline int read_choice() {
#ifndef TWINRUN_INTERNALS
  if (std::string_view(program_invocation_short_name) == "twinrun-internals") return 0;
#endif
  const char* number = std::getenv("TWINRUN_MUTATION");
  return number ? std::atoi(number) : 0;
}

[[gnu::visibility("hidden")]] inline const int chosen = read_choice();

[[gnu::always_inline]] constexpr bool is_on(int mutant) {
  if consteval {
    return false;
  } else {
    int number = 0;
    asm("movl %1, %0" : "=r"(number) : "m"(chosen));  // The race detector would watch an ordinary load.
    return __builtin_expect(number == mutant, false);
  }
}

[[gnu::always_inline]] inline std::memory_order order(int mutant, std::memory_order weaker, std::memory_order usual) {
  return is_on(mutant) ? weaker : usual;
}

/// In place of a std::lock_guard, which a mutant may drop or end early.
template <class Lock>
class Held {
 public:
  Held(int mutant, Lock& lock) : lock_(is_on(mutant) ? nullptr : &lock) {
    if (lock_) lock_->lock();
  }
  ~Held() { unlock(); }
  Held(const Held&) = delete;
  Held& operator=(const Held&) = delete;

  void unlock() {
    if (lock_) lock_->unlock();
    lock_ = nullptr;
  }

 private:
  Lock* lock_;
};

}  // namespace twinrun::mutation
