// A call is told to be twinrun's own by where it returns to. But a function of the API may end with a jump to one of
// these, which then returns straight to the program. So the linker's --wrap sends this library's calls of them here.
#include <pthread.h>

#include <cstddef>

#include "../platform/real.hpp"
#include "../thread.hpp"

namespace twinrun::plain {

int unlock_own_mutex(pthread_mutex_t* mutex) __asm__("__wrap_pthread_mutex_unlock");
int unlock_own_mutex(pthread_mutex_t* mutex) { return REAL(pthread_mutex_unlock)(mutex); }

void real_delete(void* block) __asm__("__real__ZdlPv");
void delete_own_block(void* block) __asm__("__wrap__ZdlPv");
void delete_own_block(void* block) {
  const RunningAs twinrun(nullptr);
  real_delete(block);
}

void real_sized_delete(void* block, std::size_t size) __asm__("__real__ZdlPvm");
void delete_own_sized_block(void* block, std::size_t size) __asm__("__wrap__ZdlPvm");
void delete_own_sized_block(void* block, std::size_t size) {
  const RunningAs twinrun(nullptr);
  real_sized_delete(block, size);
}

}  // namespace twinrun::plain
