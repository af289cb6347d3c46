#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include <twinrun/location.hpp>

namespace twinrun::detail {

/// The identity under which a seeded run knows a channel, lock or atomic: who made it and in what order.
struct Object {
  Object() = default;
  /// `kind` is a literal such as "mutex", for reports.
  Object(const char* kind, Location where);
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;

  /// What reports call it, in place of its kind and line. This is no step, so adding it keeps a replay valid. Call it
  /// before other tasks can use the object.
  void set_name(std::string_view name);

  mutable std::uint32_t run = 0;  ///< The number of the run that made it, or of the seeded one in which `index` holds.
  mutable std::uint32_t index = 0;
  std::unique_ptr<const std::string> given_name;
};

/// What reports call an object or a task that has no name: `mutex (pool.cpp:12)`.
std::string label_of(const char* kind, Location where);

}  // namespace twinrun::detail
