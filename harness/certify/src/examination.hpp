#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>

#include <twinrun/application/campaign.hpp>
#include <twinrun/checks/check.hpp>
#include <twinrun/reports/candidate.hpp>

namespace twinrun::certify {

struct ScenarioCase {
  std::string name;
  std::function<oracle::Scenario()> make;  ///< Called in the worker.
  checks::CheckOptions options;
  bool is_generated = false;
};

/// Makes the pieces of work for one runtime.
struct Examination {
  application::Piece piece_for(const reports::ContractFacts& contract) const;
  application::Piece piece_for(const ScenarioCase& chosen) const;

  std::filesystem::path program;
  reports::CandidateFacts facts;
  workers::Seconds patience;
  application::Context context;
};

}  // namespace twinrun::certify
