// A container's share of the CPUs is a quota on its cgroup, or on any cgroup above that.
#include <algorithm>
#include <climits>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

#include <twinrun/platform/cpus.hpp>

namespace twinrun::detail {
namespace {

constexpr unsigned no_quota = UINT_MAX;

enum class CgroupVersion : bool { v1, v2 };

bool lists_cpu(const std::string& controllers) { return (',' + controllers + ',').contains(",cpu,"); }

/// The mount table writes a space or a backslash in a path as a backslash and three octal digits.
std::filesystem::path unescape_mount_path(std::string text) {
  for (std::size_t at = text.find('\\'); at != std::string::npos; at = text.find('\\', at + 1)) {
    text.replace(at, 4, 1, static_cast<char>(std::strtol(text.substr(at + 1, 3).c_str(), nullptr, 8)));
  }
  return text;
}

/// Empty if the process is in none. Each line is `number:controllers:path`, and version 2 names no controllers.
std::filesystem::path own_cgroup(const std::string& root, CgroupVersion version) {
  std::ifstream lines(root + "/proc/self/cgroup");
  for (std::string number, controllers, path;
       std::getline(lines, number, ':') && std::getline(lines, controllers, ':') && std::getline(lines, path);) {
    if (version == CgroupVersion::v2 ? controllers.empty() : lists_cpu(controllers)) return path;
  }
  return {};
}

/// "No quota" is written as `max` or as -1.
unsigned quota_of(const std::filesystem::path& cgroup, CgroupVersion version) {
  std::int64_t time = 0;
  std::int64_t period = 0;
  if (version == CgroupVersion::v2) {
    std::ifstream(cgroup / "cpu.max") >> time >> period;
  } else {
    std::ifstream(cgroup / "cpu.cfs_quota_us") >> time;
    std::ifstream(cgroup / "cpu.cfs_period_us") >> period;
  }
  return time > 0 && period > 0 ? std::min<std::int64_t>((time - 1) / period + 1, no_quota) : no_quota;
}

/// A mount may show only a part of the tree, which need not hold the process's cgroup.
unsigned least_quota_in_mount(const std::string& root, const std::string& mount) {
  std::string skipped, top, mount_point, type, options;
  std::istringstream fields(mount);
  fields >> skipped >> skipped >> skipped >> top >> mount_point;
  while (fields >> skipped && skipped != "-") {
  }
  fields >> type >> skipped >> options;
  if (type != "cgroup2" && !(type == "cgroup" && lists_cpu(options))) return no_quota;

  const CgroupVersion version = type == "cgroup2" ? CgroupVersion::v2 : CgroupVersion::v1;
  const std::filesystem::path way_down = own_cgroup(root, version).lexically_relative(unescape_mount_path(top));
  if (way_down.empty() || *way_down.begin() == "..") return no_quota;
  std::filesystem::path cgroup = root + unescape_mount_path(mount_point).string();
  unsigned least = quota_of(cgroup, version);
  for (const std::filesystem::path& step : way_down) least = std::min(least, quota_of(cgroup /= step, version));
  return least;
}

}  // namespace

std::optional<unsigned> cpu_quota(const std::string& root) {
  unsigned least = no_quota;
  std::ifstream mounts(root + "/proc/self/mountinfo");
  for (std::string mount; std::getline(mounts, mount);) least = std::min(least, least_quota_in_mount(root, mount));
  return least == no_quota ? std::nullopt : std::optional(least);
}

}  // namespace twinrun::detail
