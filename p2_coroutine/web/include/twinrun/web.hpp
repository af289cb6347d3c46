// Waiting for JavaScript. Only a build for the web has this header.
#pragma once

#include <emscripten/val.h>

#include <stdexcept>

#include <twinrun/error.hpp>
#include <twinrun/location.hpp>

namespace twinrun::web {

/// A promise was rejected. `what()` is its reason as a string.
struct Rejected : std::runtime_error {
  explicit Rejected(emscripten::val why);
  emscripten::val reason;
};

/// Gives what `promise` is fulfilled with, or throws Rejected. Other tasks and the page go on meanwhile. It is a
/// cancellation point: the promise then goes on alone, and its outcome is dropped.
[[nodiscard]] Result<emscripten::val> await(const emscripten::val& promise, Location where = {});

}  // namespace twinrun::web
