// The stack of a context that is switched out. See context.hpp.
#pragma once

#include <span>

#include <twinrun/platform/call_stack.hpp>

namespace twinrun::detail {

/// `capture_stack`, as if the context had called it. This only reads its stack, which must not change meanwhile. On a
/// processor other than x86-64 and aarch64 the result is empty.
std::span<CodeAddress> capture_saved_stack(const void* context, std::span<CodeAddress> room) noexcept;

}  // namespace twinrun::detail
