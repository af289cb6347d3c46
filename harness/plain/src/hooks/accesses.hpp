#pragma once

#include "../interception.hpp"

namespace twinrun::plain {

/// Whether any instrumented file has run its constructor. One that was compiled with `-flto` has none.
extern constinit bool has_instrumented_code;

/// Where races are not reported, an access that was seen to race is a step, so that its consequences are found.
void step_if_racing(Interception& from, const void* address, AccessKind kind);

}  // namespace twinrun::plain
