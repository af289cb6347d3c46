#pragma once

#include "../interception.hpp"

namespace twinrun::plain {

inline constexpr const char* would_block = "it would block there, which twinrun does not model";

/// Returns when a read or a write need not block. `op` says which it is, and `flags` are those of `recv` or `send`.
void before_transfer(Interception& from, const char* call, Op op, int descriptor, int flags = 0);

/// Before a call that may make a descriptor ready. The call must follow with no step between.
void step_to_change(Interception& from, Op op);

}  // namespace twinrun::plain
