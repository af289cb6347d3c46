// The planted faults, and the hunt that must catch each of them.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include <twinrun/backend/faults.hpp>
#include <twinrun/reports/results.hpp>

#include "../examine.hpp"
#include "../stage.hpp"

namespace twinrun::internals {

/// What a hunt runs. No check in it knows which fault is on.
enum class CheckSet : std::uint8_t {
  cases,      ///< The sampled built-in cases, in turn.
  seeded,     ///< Generated scenarios in seeded mode.
  generated,  ///< Generated scenarios in internals mode.
};

struct Mutant {
  detail::Fault fault;
  std::string_view name;
  CheckSet check_set;
  std::string_view description;
  std::string_view only_case{};  ///< Of `cases`: the one that leads to its fault.
};

std::span<const Mutant> mutants();
/// Throws std::invalid_argument if there is none.
const Mutant& mutant_called(std::string_view name);

/// The fault is on while this lives.
class Planted {
 public:
  explicit Planted(detail::Fault fault) { Stage::get().fault = fault; }
  ~Planted() { Stage::get().fault = detail::Fault::none; }
  Planted(const Planted&) = delete;
  Planted& operator=(const Planted&) = delete;
};

struct Catch {
  std::uint64_t runs = 0;  ///< Every execution up to and including the one that failed.
  /// Its command is as from `examine`, or empty for a generated scenario, which has been shrunk.
  std::optional<reports::Failure> failure;
};

/// Stops at the first failure, or after about `effort.runs` executions. With no `only_case`, all cases take part.
Catch hunt(CheckSet check_set, std::string_view only_case, const Effort& effort);

}  // namespace twinrun::internals
