// The folder in which a gate, a merge or a test program leaves its reports.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <twinrun/reports/report.hpp>

namespace twinrun::storage {

/// Where such a folder keeps its replays and traces.
inline constexpr std::string_view failures_folder = "failures";

/// The sole right to write reports in a folder. It is taken before anything else can go wrong, and withdraws the
/// reports that are there, so that none of them speaks for a gate that could not run. The withdrawn report.json may be
/// a baseline or a shard, so it is kept as previous-report.json until a finished report takes its place.
class ReportFolder {
 public:
  /// `shards` are the inputs of a merge. Throws InputError if another gate or merge has the folder.
  explicit ReportFolder(std::filesystem::path path, const std::vector<std::filesystem::path>& shards = {});
  ReportFolder(const ReportFolder&) = delete;
  ReportFolder& operator=(const ReportFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }

  /// report.json, junit.xml, summary.md and index.html. If one cannot be written, none is left that says "pass".
  void write(const reports::Report& report) const;

 private:
  /// On the folder itself, so that it leaves no file and ends with the process.
  class Lock {
   public:
    explicit Lock(std::filesystem::path folder);
    ~Lock();
    Lock(const Lock&) = delete;
    Lock& operator=(const Lock&) = delete;

   private:
    bool try_lock();

    std::filesystem::path folder_;
    int descriptor_ = -1;
    bool made_folder_ = false;
  };

  void withdraw(const std::vector<std::filesystem::path>& shards) const;
  void replace_with_unfinished(std::string_view cause) const;

  std::filesystem::path path_;
  Lock lock_;
};

/// For `Report::started`.
std::string utc_now();

// These read a report.json or the folder that holds one, and throw InputError.

/// In a folder whose last gate did not finish, this is the report from before that gate.
reports::Report load_baseline(const std::filesystem::path& path);
/// In a folder that a merge of this very shard is writing or failed to write, this is the report from before the merge.
reports::Report load_shard(const std::filesystem::path& path);

}  // namespace twinrun::storage
