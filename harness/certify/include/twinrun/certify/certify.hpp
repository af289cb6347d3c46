// Another runtime against the contracts of the seam, P1 and the oracle, as pieces of work. See docs/runtimes.md.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <twinrun/application/campaign.hpp>

namespace twinrun::certify {

struct CertifyOptions {
  std::vector<std::filesystem::path> programs;  ///< Each holds one runtime.
  /// Contracts and scenario files, which are then tried harder. None: every contract, the corpus and generated ones.
  std::vector<std::string> only{};
  std::optional<std::uint64_t> seed{};  ///< In place of the wave's.
  workers::Seconds patience{10};        ///< For one run of a scenario, or one contract.
};

/// The certifier throws InputError for a program that holds no runtime, or is of another release or seam.
application::Certifier certifier(const CertifyOptions& options);

}  // namespace twinrun::certify
