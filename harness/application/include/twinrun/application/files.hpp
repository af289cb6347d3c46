// What twinrun reads and writes besides scenarios.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include <twinrun/reports/report.hpp>

namespace twinrun::application {

/// Makes the folder if need be. A reader sees the old contents or the new, never a part. Throws std::system_error.
void write_file(const std::filesystem::path& path, std::string_view contents);

/// Throws InputError, as for a file too large to be one of twinrun's.
std::string read_file(const std::filesystem::path& path);

/// report.json, junit.xml, summary.md and index.html.
void write_reports(const reports::Report& report, const std::filesystem::path& folder);

/// Replaces any reports in `folder` by those of a gate that did not start. If bad input then stops it, the last one's
/// green report is not left to speak for it.
void withdraw_reports(const std::filesystem::path& folder, reports::Report unstarted = {});

/// From a report.json or the folder that holds one. Throws InputError.
reports::Report load_report(std::filesystem::path path);

/// A file in a temporary folder of its own, for as long as this lives.
class ScratchFile {
 public:
  ScratchFile(const std::string& name, std::string_view contents);
  ~ScratchFile();
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

/// Where a gate's output folder keeps its replays and traces.
inline constexpr std::string_view failures_folder = "failures";

}  // namespace twinrun::application
