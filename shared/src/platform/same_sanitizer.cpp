#include <twinrun/platform/same_sanitizer.hpp>

void twinrun::detail::TWINRUN_SAME_SANITIZER() {}
