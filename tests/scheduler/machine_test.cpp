// The process's allowance and the placement of threads, on made-up machines.
#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <numeric>

#include "scheduler/allowance.h"
#include "scheduler/placement.h"

namespace weft::scheduler {
namespace {

namespace fs = std::filesystem;

class GroupLimitsTest : public ::testing::Test {
 protected:
  ~GroupLimitsTest() override { fs::remove_all(root_); }

  void write(const fs::path& file, const std::string& text) const {
    fs::create_directories((root_ / file).parent_path());
    std::ofstream(root_ / file) << text;
  }

  const fs::path root_ = fs::path(::testing::TempDir()) / ("weft-cgroups-" + std::to_string(getpid()));
};

TEST_F(GroupLimitsTest, TheTightestAncestorCountsAndQuotasRoundUp) {
  write("proc/self/cgroup", "0::/jobs/7/step\n");
  write("sys/fs/cgroup/jobs/cpu.max", "250000 100000\n");
  write("sys/fs/cgroup/jobs/7/cpu.max", "max 100000\n");
  write("sys/fs/cgroup/jobs/7/memory.max", "1048576\n");
  write("sys/fs/cgroup/jobs/7/step/cpu.max", "800000 100000\n");
  write("sys/fs/cgroup/jobs/7/step/memory.max", "max\n");
  EXPECT_EQ(group_limits(root_).cpus, 3);
  EXPECT_EQ(group_limits(root_).memory_bytes, 1048576);
}

TEST_F(GroupLimitsTest, AContainerSeesItsVersion1GroupAtTheRoot) {
  write("proc/self/cgroup", "5:cpuset:/x\n4:memory:/docker/abc\n3:cpu,cpuacct:/docker/abc\n");
  write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "50000\n");
  write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  write("sys/fs/cgroup/memory/memory.limit_in_bytes", "4096\n");
  EXPECT_EQ(group_limits(root_).cpus, 1);
  EXPECT_EQ(group_limits(root_).memory_bytes, 4096);
}

TEST_F(GroupLimitsTest, MissingAndUnsetLimitsLimitNothing) {
  EXPECT_EQ(group_limits(root_).cpus, GroupLimits().cpus);
  write("proc/self/cgroup", "1:cpu:/\n");
  write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
  write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(group_limits(root_).cpus, GroupLimits().cpus);
}

std::vector<CpuList> seats_on(const char* machine, const CpuList& cpus) {
  setenv("HWLOC_SYNTHETIC", machine, 1);
  std::vector<CpuList> result = seats(cpus);
  unsetenv("HWLOC_SYNTHETIC");
  return result;
}

TEST(Placement, ASeatIsTheAllowedCpusUnderOneCache) {
  EXPECT_EQ(seats_on("pack:2 numa:1 l3:2 core:2 pu:1", {1, 2, 3, 7}), (std::vector<CpuList>{{1}, {2, 3}, {2, 3}, {7}}));
}

TEST(Placement, ASeatNeverSpansNumaNodes) {
  CpuList cpus(128);
  std::iota(cpus.begin(), cpus.end(), 0);
  const std::vector<CpuList> places = seats_on("pack:2 l3:1 numa:2 core:32 pu:1", cpus);
  ASSERT_EQ(places.size(), 128);
  EXPECT_EQ(places[40], CpuList(cpus.begin() + 32, cpus.begin() + 64));
}

}  // namespace
}  // namespace weft::scheduler
