#pragma once

namespace twinrun::detail {

/// Null unless the program is instrumented. It tells the race detector of an order that no step shows: what each caller
/// did before its call happens before what later callers with the same `object` do after theirs.
inline void (*order_through)(const void* object) = nullptr;

}  // namespace twinrun::detail
