// The process as a whole: how it was started, how it ends, and its debugger.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace twinrun::detail {

/// The words with which the process was started.
std::vector<std::string> command_line();

/// Writes to standard error. Safe in a signal handler.
void write_error(std::string_view text);

/// Has `last_words` called when a fault, an abort or a sanitizer ends the process. It must be safe in a signal handler.
/// Call this once.
void call_before_crash(void (*last_words)());

/// A debugger takes this for a breakpoint. Without one it does nothing.
void stop_in_debugger();

}  // namespace twinrun::detail
