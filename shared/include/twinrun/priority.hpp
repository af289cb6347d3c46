#pragma once

namespace twinrun {

/// A hint to P2's scheduler. It never changes which outcomes are allowed.
enum class Priority : unsigned char { high, normal, low };

}  // namespace twinrun
