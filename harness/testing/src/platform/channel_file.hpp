#pragma once

#include <string>

namespace twinrun::detail {

/// The descriptor that a variable names, or -1 if that is unset. The program's children inherit neither.
int take_channel(const char* variable);

/// Whatever the file's position is.
std::string first_line_of(int descriptor);

}  // namespace twinrun::detail
