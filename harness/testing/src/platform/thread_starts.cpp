// The linker's --wrap sends the start of each std::thread here. This is compiled apart, so that a program which is
// linked without that option leaves it out.
#include "thread_starts.hpp"

#include <twinrun/seeded/controller.hpp>

namespace twinrun::detail {

void start_std_thread(void* thread, void* state, void (*unused)()) __asm__("__real_" TWINRUN_THREAD_START);
void notice_std_thread(void* thread, void* state, void (*unused)()) __asm__("__wrap_" TWINRUN_THREAD_START);

void notice_std_thread(void* thread, void* state, void (*unused)()) {
  if (current_controller() != nullptr) task_has_started_thread = true;
  start_std_thread(thread, state, unused);
}

}  // namespace twinrun::detail
