#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <ctime>
#include <optional>
#include <thread>
#include <utility>

#include <twinrun/reports/formats.hpp>
#include <twinrun/reports/json.hpp>
#include <twinrun/storage/files.hpp>
#include <twinrun/storage/report_folder.hpp>

namespace twinrun::storage {
namespace {

namespace fs = std::filesystem;
using reports::Report;

constexpr std::string_view report_name = "report.json";
constexpr std::string_view previous_name = "previous-report.json";
constexpr std::string_view merge_in_place = "the merge into a shard's own folder did not finish";

struct ReportFormat {
  std::string_view file;
  std::string (*render)(const Report&);
};
constexpr auto report_formats = std::to_array<ReportFormat>({{report_name, reports::write_report},
                                                             {"junit.xml", reports::to_junit},
                                                             {"summary.md", reports::to_markdown},
                                                             {"index.html", reports::to_html}});

bool is_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

fs::path report_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored) ? path / report_name : path;
}

Report load_report(const fs::path& file) {
  auto report = reports::read_report(read_file(file));
  if (!report) throw InputError(fmt::format("cannot use the report {}: {}", file.string(), report.error()));
  return std::move(*report);
}

bool is_finished(const Report& report) { return report.incomplete.empty() && report.errors.empty(); }

bool holds_finished_report(const fs::path& file) try {
  return is_finished(load_report(file));
} catch (const InputError&) {
  return false;
}

std::optional<fs::path> previous_of(const fs::path& file) {
  const fs::path previous = file.parent_path() / previous_name;
  return file.filename() == report_name && is_file(previous) ? std::optional(previous) : std::nullopt;
}

/// A link stays, since the next report is to be written through it.
void set_aside(const fs::path& file) {
  const fs::path previous = file.parent_path() / previous_name;
  std::error_code error;
  if (fs::is_symlink(file)) {
    fs::copy_file(file, previous, fs::copy_options::overwrite_existing, error);
  } else {
    fs::rename(file, previous, error);
  }
  if (error) throw std::system_error(error, "cannot withdraw the earlier " + file.string());
}

/// Needs no room on the disk.
void discard(const fs::path& file) {
  if (!is_file(file)) return;
  if (std::error_code ignored; fs::is_symlink(file) || !fs::remove(file, ignored)) fs::resize_file(file, 0, ignored);
}

}  // namespace

ReportFolder::Lock::Lock(fs::path folder) : folder_(std::move(folder)) {
  if (folder_.empty()) throw InputError("--out needs a folder's name");
  // The workers of a gate that was just killed hold its lock until they have died too.
  for (int attempt = 0; attempt < 100; ++attempt) {
    if (try_lock()) return;
    close(std::exchange(descriptor_, -1));
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  throw InputError(
      fmt::format("another gate or merge is writing to {}; give each an output folder of its own", folder_.string()));
}

/// Also true where there is no lock to take: the folder cannot be made, which the first write reports, or its file
/// system has no locks.
bool ReportFolder::Lock::try_lock() {
  std::error_code ignored;
  made_folder_ = fs::create_directories(folder_, ignored);
  descriptor_ = open(folder_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor_ < 0) return true;
  if (flock(descriptor_, LOCK_EX | LOCK_NB) != 0) return errno != EWOULDBLOCK;
  struct stat status{};
  return fstat(descriptor_, &status) != 0 || status.st_nlink != 0;  // Its last holder may have removed it.
}

ReportFolder::Lock::~Lock() {
  if (made_folder_) rmdir(folder_.c_str());  // Only if nothing was written.
  if (descriptor_ < 0) return;
  flock(descriptor_, LOCK_UN);  // A fork may still have the descriptor.
  close(descriptor_);
}

ReportFolder::ReportFolder(fs::path path, const std::vector<fs::path>& shards) : path_(std::move(path)), lock_(path_) {
  if (is_file(path_ / report_name) || is_file(path_ / "junit.xml")) withdraw(shards);
}

void ReportFolder::withdraw(const std::vector<fs::path>& shards) const {
  const fs::path file = path_ / report_name;
  const bool is_shard = std::ranges::any_of(shards, [&](const fs::path& shard) {
    std::error_code ignored;
    return fs::equivalent(report_file(shard), file, ignored);
  });
  // An unfinished shard does not pass, and the merge must read it and not the one before it.
  if (is_shard && !holds_finished_report(file)) return;
  if (is_file(file) && (!previous_of(file) || holds_finished_report(file))) set_aside(file);
  replace_with_unfinished(is_shard ? merge_in_place : "it did not start");
}

void ReportFolder::replace_with_unfinished(std::string_view cause) const {
  for (const ReportFormat& format : report_formats) discard(path_ / format.file);
  const Report report{.release = std::string(release()), .incomplete = std::string(cause)};
  try {
    for (const ReportFormat& format : report_formats) write_file(path_ / format.file, format.render(report));
  } catch (const std::system_error&) {
    return;  // The old ones are gone, and whoever writes next reports the cause.
  }
}

void ReportFolder::write(const Report& report) const {
  try {
    for (const ReportFormat& format : report_formats) write_file(path_ / format.file, format.render(report));
  } catch (...) {
    if (decide(report).answer == reports::Conclusion::pass) replace_with_unfinished("its reports could not be written");
    throw;
  }
  if (std::error_code ignored; is_finished(report)) fs::remove(path_ / previous_name, ignored);
}

std::string utc_now() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%FT%TZ", gmtime_r(&now, &parts))};
}

Report load_baseline(const fs::path& path) {
  const fs::path file = report_file(path);
  const std::optional<fs::path> previous = previous_of(file);
  if (previous && !is_file(file)) return load_report(*previous);
  Report report = load_report(file);
  if (previous && !is_finished(report)) return load_report(*previous);
  return report;
}

Report load_shard(const fs::path& path) {
  const fs::path file = report_file(path);
  Report report = load_report(file);
  if (const auto previous = previous_of(file); previous && report.incomplete == merge_in_place)
    return load_report(*previous);
  return report;
}

}  // namespace twinrun::storage
