#pragma once

namespace twinrun::detail {

/// Whether this lies in a static variable of the program or of one of its libraries.
bool is_static_storage(const void* address);

}  // namespace twinrun::detail
