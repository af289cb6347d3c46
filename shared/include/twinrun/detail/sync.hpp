// Release 0.1.0 installed this path.
#pragma once

#include <twinrun/platform/sync.hpp>
