#pragma once

#include <cstdint>
#include <exception>

namespace twinrun::detail {

/// The C++ runtime's record of the exceptions in flight on a thread, as the Itanium ABI lays it out.
struct ExceptionState {
  static ExceptionState* of_thread() noexcept;
  bool any() const { return (reinterpret_cast<std::uintptr_t>(caught) | uncaught) != 0; }

  void* caught = nullptr;
  unsigned uncaught = 0;
};

/// Swaps `kept` with the calling thread's.
void exchange_exceptions(ExceptionState& kept) noexcept;

/// Has the calling thread forget the exceptions that it is throwing or handling. They are leaked.
void forget_exceptions() noexcept;

/// Lets go of an exception that another task may have caught. The C++ library counts its references where TSan cannot
/// see, so TSan would take its destruction for a race with that task's reads.
void drop_shared_exception(std::exception_ptr& exception) noexcept;

}  // namespace twinrun::detail
