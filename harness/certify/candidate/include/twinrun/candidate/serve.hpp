#pragma once

namespace twinrun::candidate {

/// Answers `twinrun certify` about the runtime of that name, until standard input ends.
void serve(const char* runtime_name);

}  // namespace twinrun::candidate
