#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

#include "value.hpp"

namespace twinrun::runner {

/// A scenario's panic. It is a real exception, since that is how a scope learns of a failure.
struct ScenarioPanic : std::runtime_error {
  ScenarioPanic(const std::string& message, std::uint32_t at_line) : runtime_error(message), line(at_line) {}
  std::uint32_t line;
};

[[noreturn]] inline void panic_at_kind(std::string_view wanted, const Value& found, std::uint32_t line) {
  throw ScenarioPanic("expected " + std::string(wanted) + ", but found " + std::string(kind_of(found)), line);
}

/// What `value` holds, or a panic if that is no `T`.
template <class T>
T as(const Value& value, std::uint32_t line) {
  if (const T* held = std::get_if<T>(&value)) return *held;
  panic_at_kind(kind_of(Value(std::in_place_type<T>)), value, line);
}

template <class Primitive>
Primitive& primitive_in(const Value& value, std::uint32_t line) {
  return as<ObjectOf<Primitive>*>(value, line)->primitive;
}

}  // namespace twinrun::runner
