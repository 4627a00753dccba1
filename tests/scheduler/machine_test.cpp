// The process's allowance and the placement of threads, on made-up machines.
#include <gtest/gtest.h>
#include <hwloc.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "benchmarks/model/machines.h"
#include "scheduler/allowance.h"
#include "scheduler/placement.h"

namespace {

unsigned hwloc_version = HWLOC_API_VERSION;

}  // namespace

// As when the host has loaded another hwloc first.
unsigned hwloc_get_api_version() { return hwloc_version; }

namespace weft::scheduler {
namespace {

namespace fs = std::filesystem;
using model::synthetic;

class GroupLimitsTest : public ::testing::Test {
 protected:
  ~GroupLimitsTest() override { fs::remove_all(root_); }

  void write(const fs::path& file, const std::string& text) const {
    fs::create_directories((root_ / file).parent_path());
    std::ofstream(root_ / file) << text;
  }

  const fs::path root_ = fs::path(::testing::TempDir()) / ("weft-cgroups-" + std::to_string(getpid()));
};

TEST(Topology, IsUnknownWhereTheHostHasAnHwlocOfAnotherMajorVersion) {
  hwloc_version = 0x010b00;
  EXPECT_TRUE(read_topology().empty());
  hwloc_version = HWLOC_API_VERSION;
  EXPECT_FALSE(read_topology().empty());
}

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

TEST(Placement, TheThreadsOfACoreAreNeighbouringUnits) {
  const Topology topology = synthetic("core:2 pu:2(indexes=0,2,1,3)");
  EXPECT_EQ(compute_units(topology, {0, 1, 2, 3}, 4), (Units{{0}, {2}, {1}, {3}}));
  EXPECT_EQ(compute_units(topology, {0, 1, 2, 3}, 2), (Units{{0, 2}, {1, 3}}));
}

TEST(Placement, WithoutATopologyEveryCpuStillHasAUnitAndNothingSplits) {
  const Units units = compute_units({}, {3, 5}, 2);
  EXPECT_EQ(units, (Units{{3}, {5}}));
  EXPECT_EQ(split_by_domain({}, units, Domain::numa), std::vector<Units>{units});
}

TEST_F(GroupLimitsTest, TheUnitsOfAQuotaSpreadOverTheSocketsAndKeepToOneEach) {
  write("proc/self/cgroup", "0::/\n");
  write("sys/fs/cgroup/cpu.max", "300000 100000\n");
  const Topology topology = synthetic("pack:2 numa:1 core:3 pu:1");
  const Units units = compute_units(topology, {0, 1, 2, 3, 4, 5}, group_limits(root_).cpus);
  EXPECT_EQ(units, (Units{{0, 1}, {2, 3}, {4, 5}}));
  EXPECT_EQ(split_by_domain(topology, units, Domain::numa), (std::vector<Units>{{{0, 1}, {2}}, {{4, 5}}}));
}

}  // namespace
}  // namespace weft::scheduler
