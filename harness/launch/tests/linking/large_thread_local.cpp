#include <array>

/// Far more than the C library sets aside for modules that want their thread-local data at a fixed place.
thread_local std::array<char, 1 << 20> large_thread_local;
