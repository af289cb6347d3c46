// What the platform asks of JavaScript. host.js has the other side.
#pragma once

#include <emscripten/stack.h>
#include <emscripten/val.h>

#include <cstdint>

#include <twinrun/platform/context.hpp>

extern "C" {

void _emscripten_stack_restore(std::uintptr_t pointer);  // NOLINT: Emscripten has it, in no header

/// When `context` is next resumed, `enter(context)` is called on a new engine stack and on the given shadow stack.
void twinrun_prepare(void* context, std::uintptr_t high, std::uintptr_t low, void (*enter)(void*));
/// `context` goes on once the caller has suspended or returned.
void twinrun_resume(void* context);
/// Says where the shadow stack that is in use ends.
void twinrun_limit_stack(std::uintptr_t high, std::uintptr_t low);

// These three suspend, so each call needs a Suspension.
/// Resumes `to`, and returns when `from` is resumed. With no `from`, it never does.
void twinrun_switch(void* from, void* to);
/// Returns when the event loop has had a turn.
void twinrun_yield();
/// Returns at `twinrun_end_sleep`, or after about that long.
void twinrun_sleep(double milliseconds);
void twinrun_end_sleep();

/// Has `settle` called from the event loop when the promise settles, unless the wait is forgotten before.
void twinrun_watch_promise(void* wait, emscripten::EM_VAL promise,
                           void (*settle)(void* wait, bool is_fulfilled, emscripten::EM_VAL value));
void twinrun_forget_promise(void* wait);
}

namespace twinrun::detail::context {

/// It lies at the top of its shadow stack.
struct alignas(16) Context {
  std::uintptr_t high;
  std::uintptr_t low;
  void (*entry)(Transfer) = nullptr;
  void* first_message = nullptr;
};

/// Lives around a call that suspends, during which other contexts and JavaScript's callbacks may run. Nothing may use
/// the shadow stack between that call's return and the end of this, so neither this nor its parts are ever out of line.
class Suspension {
 public:
  [[gnu::always_inline]] Suspension() : own_(begin()), pointer_(emscripten_stack_get_current()) {}
  [[gnu::always_inline]] ~Suspension() {
    twinrun_limit_stack(own_->high, own_->low);
    _emscripten_stack_restore(pointer_);
    end(*own_);
  }
  Suspension(const Suspension&) = delete;
  Suspension& operator=(const Suspension&) = delete;

 private:
  static Context* begin();
  static void end(Context& own);

  Context* own_;
  std::uintptr_t pointer_;
};

}  // namespace twinrun::detail::context
