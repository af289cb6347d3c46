// A program's threads run as twinrun's tasks, but each needs `thread_local` variables, an errno and a pthread_t of its
// own. So each borrows those of a real thread that does nothing but sleep, and runs on a stack that comes with it.
#pragma once

#include <pthread.h>

#include <cstddef>
#include <cstdint>

#include <twinrun/detail/function_ref.hpp>

#include "modules.hpp"

namespace twinrun::plain {

/// What the processor finds a thread's own variables by.
using ThreadPointer = void*;
ThreadPointer thread_pointer() noexcept;
void set_thread_pointer(ThreadPointer pointer) noexcept;

class ThreadSlot {
 public:
  static constexpr std::size_t stack_size = std::size_t{8} << 20;

  /// The same slot always has the same addresses. Null if the system has no thread for a new one.
  static ThreadSlot* numbered(std::size_t number);
  static std::size_t number_of(pthread_t handle);

  pthread_t handle() const { return handle_; }
  ThreadPointer pointer() const { return reinterpret_cast<ThreadPointer>(handle_); }
  AddressRange stack() const { return stack_; }
  /// Where the thread's own variables lie.
  AddressRange locals() const { return locals_; }

  /// Gives the program's `thread_local` variables their initial values.
  void reset_locals() const;

 private:
  pthread_t handle_{};
  AddressRange stack_;
  AddressRange locals_;
};

/// An exception finds no handler beyond that stack, as on a real thread.
void call_on_stack(AddressRange stack, detail::FunctionRef<void()> body);

}  // namespace twinrun::plain
