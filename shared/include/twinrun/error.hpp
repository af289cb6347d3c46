#pragma once

#include <exception>
#include <expected>
#include <iosfwd>
#include <stdexcept>
#include <string>
#include <system_error>
#include <type_traits>

#include <twinrun/platform/errno.hpp>

namespace twinrun {

enum class Error { cancelled = 1, timed_out, closed, empty, full };
std::error_code make_error_code(Error error);
std::ostream& operator<<(std::ostream& out, Error error);

template <class T = void>
using Result = std::expected<T, Error>;

/// The result of an operation that the system can refuse. Its error compares with `Error` too.
template <class T = void>
using IoResult = std::expected<T, std::error_code>;

/// Misuse of the API, or a stack past its limit.
struct Panic : std::runtime_error {
  using runtime_error::runtime_error;
};

/// Thrown by `run`. `what()` says who waits for what.
struct Deadlock : std::runtime_error {
  using runtime_error::runtime_error;
};

/// The exception with which a task failed.
struct TaskPanic {
  std::exception_ptr error;
  std::string message;
};

}  // namespace twinrun

template <>
struct std::is_error_code_enum<twinrun::Error> : std::true_type {};
