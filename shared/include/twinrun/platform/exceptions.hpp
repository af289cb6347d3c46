#pragma once

namespace twinrun::detail {

/// Has the calling thread forget the exceptions that it is throwing or handling. They are leaked.
void forget_exceptions() noexcept;

}  // namespace twinrun::detail
