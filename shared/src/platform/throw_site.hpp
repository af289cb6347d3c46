// Where an exception was thrown. The C++ runtime first searches the stack for a handler, and only then unwinds it. It
// asks each frame on the way, through that frame's *personality routine*, while the thrower's frames are still there.
// So one frame with a routine of our own can note the stack, and a throw that never reaches it costs nothing.
#pragma once

#include <exception>
#include <optional>
#include <vector>

#include <twinrun/detail/function_ref.hpp>
#include <twinrun/location.hpp>
#include <twinrun/platform/call_stack.hpp>

namespace twinrun::detail {

struct ThrowSite {
  std::vector<CodeAddress> stack;
  Location latest_step{"", 0};  ///< Of the task that threw.
};

/// Calls `body`. An exception that leaves it gets a site, unless it has one, and keeps that until it is destroyed.
void call_noting_throws(FunctionRef<void()> body);
std::optional<ThrowSite> site_of(const std::exception_ptr& exception);

}  // namespace twinrun::detail
