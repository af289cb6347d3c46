#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>

#include <twinrun/platform/cpus.hpp>

namespace twinrun::test {
namespace {

/// A folder that stands for the root of a container.
class CpuQuota : public ::testing::Test {
 protected:
  CpuQuota() { EXPECT_NE(mkdtemp(root_.data()), nullptr); }
  ~CpuQuota() override { std::filesystem::remove_all(root_); }

  void write(const std::string& path, const std::string& text) const {
    std::filesystem::create_directories(std::filesystem::path(root_ + path).parent_path());
    std::ofstream(root_ + path) << text << '\n';
  }
  void write_v1(const std::string& cgroup, const std::string& time) const {
    write(cgroup + "/cpu.cfs_quota_us", time);
    write(cgroup + "/cpu.cfs_period_us", "50000");
  }
  std::optional<unsigned> quota() const { return detail::cpu_quota(root_); }

 private:
  std::string root_ = ::testing::TempDir() + "cgroups XXXXXX";
};

TEST_F(CpuQuota, InVersion2IsTheLeastOnTheWayDownRoundedUp) {
  EXPECT_EQ(quota(), std::nullopt);
  write("/proc/self/mountinfo", "30 25 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw,nsdelegate");
  write("/proc/self/cgroup", "0::/pods/a:b/job");
  write("/sys/fs/cgroup/pods/a:b/job/cpu.max", "max 100000");
  write("/sys/fs/cgroup/pods/other/cpu.max", "100000 100000");
  EXPECT_EQ(quota(), std::nullopt);
  write("/sys/fs/cgroup/pods/a:b/cpu.max", "800000 100000");
  EXPECT_EQ(quota(), 8);
  write("/sys/fs/cgroup/pods/cpu.max", "250000 100000");
  EXPECT_EQ(quota(), 3);
  write("/sys/fs/cgroup/pods/a:b/job/cpu.max", "1000 100000");
  EXPECT_EQ(quota(), 1);
}

TEST_F(CpuQuota, InANamespaceIsAtTheTop) {
  write("/proc/self/mountinfo", "30 25 0:26 / /sys/fs/cgroup ro - cgroup2 cgroup rw");
  write("/proc/self/cgroup", "0::/");
  write("/sys/fs/cgroup/cpu.max", "200000 100000");
  EXPECT_EQ(quota(), 2);
  write("/proc/self/cgroup", "0::/../outside");
  EXPECT_EQ(quota(), std::nullopt);
}

TEST_F(CpuQuota, InVersion1IsFoundWhereverThatPartOfTheTreeIsMounted) {
  write("/proc/self/mountinfo",
        "31 25 0:27 /docker/x /groups/cpuset rw - cgroup cgroup rw,cpuset\n"
        "32 25 0:28 /docker/x /groups/cpu\\040time rw master:1 - cgroup cgroup rw,cpu,cpuacct\n"
        "33 25 0:28 /docker/y /groups/neighbour rw - cgroup cgroup rw,cpu,cpuacct\n"
        "34 25 0:29 / /groups/unified rw - cgroup2 cgroup2 rw");
  write("/proc/self/cgroup", "5:cpuset:/docker/x\n4:cpu,cpuacct:/docker/x/job\n0::/");
  write_v1("/groups/cpuset", "50000");
  write_v1("/groups/neighbour", "50000");
  write_v1("/groups/cpu time/job", "-1");
  EXPECT_EQ(quota(), std::nullopt);
  write_v1("/groups/cpu time", "200000");
  EXPECT_EQ(quota(), 4);
  write_v1("/groups/cpu time/job", "75000");
  EXPECT_EQ(quota(), 2);
}

}  // namespace
}  // namespace twinrun::test
