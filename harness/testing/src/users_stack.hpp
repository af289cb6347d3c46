#pragma once

#include <span>
#include <string>
#include <string_view>

#include <twinrun/platform/call_stack.hpp>
#include <twinrun/trace/event.hpp>

namespace twinrun::detail {

/// The innermost frames of a stack that are the user's.
struct UsersStack {
  std::string text;    ///< A line for each, or advice if none has a place. It has no last line end.
  trace::Place place;  ///< Of the innermost that has one.
};

/// The first line starts with `lead`, such as "stuck in".
UsersStack users_stack(std::span<const CodeAddress> stack, std::string_view lead);

}  // namespace twinrun::detail
