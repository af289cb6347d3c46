// Leaving a task's frames without unwinding them.
#pragma once

#include <csetjmp>

namespace twinrun::detail {

#ifndef __EMSCRIPTEN__

/// Calls `body`. Whenever `leave_frames(exit)` is called below here, `afterwards` runs in place of all the rest.
template <class Body, class Afterwards>
void call_droppably(void*& exit, Body body, Afterwards afterwards) {
  std::jmp_buf here;
  exit = &here;
  if (setjmp(here) == 0) return body();
  afterwards();
}

[[noreturn]] inline void leave_frames(void*& exit) { std::longjmp(*static_cast<std::jmp_buf*>(exit), 1); }

#else

// WebAssembly's longjmp runs destructors. So the engine's stack is abandoned instead, and the task's context starts
// again from its entry. It then comes here a second time, and finds `exit` set.

template <class Body, class Afterwards>
void call_droppably(void*& exit, Body body, Afterwards afterwards) {
  if (exit) return afterwards();
  exit = &exit;
  body();
}

[[noreturn]] void leave_frames(void*& exit);

#endif

}  // namespace twinrun::detail
