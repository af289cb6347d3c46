// The promises of <twinrun/backend.hpp> that no scenario can see, each as a small program.
#pragma once

#include <cstdint>
#include <span>

#include <twinrun/config.hpp>

namespace twinrun::candidate {

enum class Needs : std::uint8_t { nothing, threads, domains, sockets, seeds };

struct Contract {
  /// Whether the runtime, and the platform, offer what it needs.
  [[nodiscard]] bool suits(Runtime runtime) const;

  const char* name;
  const char* rule;
  /// Throws a std::exception that says what went wrong. A faulty runtime may crash or hang instead.
  void (*check)(Runtime);
  Needs needs = Needs::nothing;
};

std::span<const Contract> contracts();

}  // namespace twinrun::candidate
