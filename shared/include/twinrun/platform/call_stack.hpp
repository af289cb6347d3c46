// Call stacks, and what the program's symbols and debug information say about an address.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace twinrun::detail {

/// An address within an instruction. For a frame that has made a call it lies in that call, not after it.
using CodeAddress = std::uintptr_t;

/// Fills the start of `room` with the caller's stack, innermost first, and gives that part. It is safe in a signal
/// handler, where the stack goes on through the code that was interrupted.
std::span<CodeAddress> capture_stack(std::span<CodeAddress> room) noexcept;

struct StackFrame {
  std::string function;  ///< Empty if the program was stripped.
  std::string file;      ///< Empty if this code was compiled without `-g`.
  std::uint32_t line = 0;
  std::string module;         ///< The path of the program or shared library.
  std::uintptr_t offset = 0;  ///< From where that was loaded.
  /// False in the C and C++ libraries, Boost, GoogleTest, the sanitizers and twinrun. twinrun's own tests and corpus
  /// count as a user's code.
  bool is_users = false;
};

// The first of these calls reads the program's debug information, which can take a second. Later ones are quick. None
// is safe in a signal handler.

/// Innermost first. With `-g`, each call that was inlined has a frame too.
std::vector<StackFrame> frames_of(std::span<const CodeAddress> stack);
/// The innermost frame of the user's that has a line. Failing that, the innermost one that has none.
std::optional<StackFrame> innermost_users_frame(std::span<const CodeAddress> stack);
/// The name of the global or static variable in which `address` lies, or nothing. This needs no `-g`.
std::string static_variable_at(const void* address);
/// How many bytes into that variable it lies, or 0 if that is not known.
std::size_t offset_in_static_variable(const void* address);

/// `withdraw(int) at bank.cpp:12`, or with no debug information `withdraw(int) in bank+0x1a2b`.
std::string to_string(const StackFrame& frame);
/// What to tell a user whose frames have no lines.
std::string_view advice_on_missing_lines();

}  // namespace twinrun::detail
