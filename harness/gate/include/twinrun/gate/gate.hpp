// All the checks of a release wave, with one verdict.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <twinrun/application/campaign.hpp>
#include <twinrun/storage/report_folder.hpp>

namespace twinrun::gate {

inline const std::vector<std::string> stage_names = {"regressions", "scenarios", "tests",   "programs",
                                                     "internals",   "mutants",   "fuzzing", "runtimes"};

struct GateOptions {
  std::vector<std::filesystem::path> paths;  ///< None: the built-in corpus, with fuzzing, internals mode and mutants.
  std::string wave = "default";
  std::string profile = "quick";
  std::vector<std::string> stages;     ///< Of `stage_names`. None: all of them.
  std::optional<std::uint64_t> seeds;  ///< In place of the profile's.
  reports::Shard shard;
  std::optional<reports::Report> baseline;
  application::Fuzzer fuzzer;        ///< Needed only for the built-in corpus.
  application::Certifier certifier;  ///< Set if other runtimes are to be certified.
};

/// Keeps the reports in `out` up to date as it goes. Until its end they are marked incomplete.
application::Campaign run_gate(const GateOptions& options, const storage::ReportFolder& out,
                               application::Context context, const application::Observer& observe);

}  // namespace twinrun::gate
