#pragma once

#include <exception>

namespace twinrun::detail {

/// Has the calling thread forget the exceptions that it is throwing or handling. They are leaked.
void forget_exceptions() noexcept;

/// Lets go of an exception that another task may have caught. The C++ library counts its references where TSan cannot
/// see, so TSan would take its destruction for a race with that task's reads.
void drop_shared_exception(std::exception_ptr& exception) noexcept;

}  // namespace twinrun::detail
