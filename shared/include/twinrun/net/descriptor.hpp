// Waiting for a descriptor that is not one of ours: a pipe, an eventfd, a signalfd, another library's socket.
#pragma once

#include <twinrun/error.hpp>
#include <twinrun/location.hpp>

namespace twinrun::net {

/// Returns when a read would not block, which includes the end of the input and an error. If others read from it too,
/// that may have changed by the time you do, so make it non-blocking.
[[nodiscard]] IoResult<> wait_readable(int descriptor, Location where = {});
[[nodiscard]] IoResult<> wait_writable(int descriptor, Location where = {});

}  // namespace twinrun::net
