#pragma once

namespace twinrun::plain {

/// Whether any instrumented file has run its constructor. One that was compiled with `-flto` has none.
extern constinit bool has_instrumented_code;

}  // namespace twinrun::plain
