#pragma once

#include <cstdint>

#include <twinrun/location.hpp>

namespace twinrun::detail {

/// The identity under which a seeded run knows a channel, lock or atomic: who made it and in what order.
struct Object {
  Object() = default;
  /// `kind` is a literal such as "mutex", for reports.
  Object(const char* kind, Location where);
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;

  mutable std::uint32_t run = 0;  ///< The seeded run in which `index` holds, or 0.
  mutable std::uint32_t index = 0;
};

}  // namespace twinrun::detail
