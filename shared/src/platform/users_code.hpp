// Tells a user's code from that of the libraries beneath it.
#pragma once

#include <string_view>

namespace twinrun::detail {

/// Whether this is the path of the C or C++ library, a sanitizer's, or the like.
bool is_system_module(std::string_view path);
/// `twinrun_root` is the folder in which twinrun was compiled, or empty if it has no debug information.
bool is_users_file(std::string_view path, std::string_view twinrun_root);
/// For code with no debug information. `symbol` is mangled.
bool is_users_symbol(std::string_view symbol);

}  // namespace twinrun::detail
