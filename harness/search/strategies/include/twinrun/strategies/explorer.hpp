// The strategies that hunt for failures. docs/strategies.md describes them.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include <twinrun/seeded/strategy.hpp>

namespace twinrun::strategies {

/// Steers many runs of one program, each under another schedule, and learns from them. It turns fair before the step
/// limit, so a spin loop that could end does.
class Explorer : public detail::Strategy {
 public:
  /// No schedule is left to try. Never true of a strategy that samples.
  virtual bool finished() const { return false; }
  /// It has finished, and left nothing out.
  virtual bool exhausted() const { return false; }
  /// It has finished because the program did not repeat itself under the same steps.
  virtual bool diverged() const { return false; }
};

/// All that `make` knows, the default first.
std::span<const std::string_view> names();

/// Throws std::invalid_argument, with the names that there are, if `name` is none of them.
std::unique_ptr<Explorer> make(std::string_view name, std::uint64_t seed);

}  // namespace twinrun::strategies
