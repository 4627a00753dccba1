// Sub-devices of a made-up machine: two sockets of 64 cores. hwloc gives the topology, and this program stands in for
// the operating system's affinity masks. Each test is a process of its own, since Weft measures the machine once.
#include <gmock/gmock.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "tests/harness/session.h"
#include "tests/runtime/partition.h"

namespace {

using Cpus = std::set<unsigned>;

Cpus process_mask;
std::mutex confined_mutex;
auto& confined = *new std::map<pthread_t, Cpus>;

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" [[gnu::visibility("default")]] int sched_getaffinity(pid_t /*process*/, size_t bytes,
                                                                cpu_set_t* mask) noexcept {
  CPU_ZERO_S(bytes, mask);
  for (const unsigned cpu : process_mask) CPU_SET_S(cpu, bytes, mask);
  return 0;
}

extern "C" [[gnu::visibility("default")]] int pthread_setaffinity_np(pthread_t thread, size_t bytes,
                                                                     const cpu_set_t* mask) noexcept {
  const std::scoped_lock lock(confined_mutex);
  Cpus& cpus = confined[thread] = {};
  for (unsigned cpu = 0; cpu < 8 * bytes; ++cpu) {
    if (CPU_ISSET_S(cpu, bytes, mask)) cpus.insert(cpu);
  }
  return 0;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

namespace weft::test {
namespace {

using ::testing::ElementsAre;

Cpus from_to(unsigned first, unsigned end) {
  Cpus cpus;
  while (first < end) cpus.insert(first++);
  return cpus;
}

// `units` limits the threads as a cgroup's quota does.
void on_large_machine(const Cpus& mask, const char* units, const std::function<void()>& body) {
  const auto in_child = [&] {
    setenv("HWLOC_SYNTHETIC", "pack:2 numa:1 l3:4 l2:16 core:1 pu:1", 1);
    setenv("WEFT_THREADS", units, 1);
    process_mask = mask;
    body();
    std::exit(::testing::Test::HasFailure() ? 1 : 0);
  };
  EXPECT_EXIT(in_child(), ::testing::ExitedWithCode(0), "");
}

std::vector<SubDevice> by_domain(cl_device_id parent, cl_device_partition_property domain) {
  return partition(parent, {CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN, domain, 0});
}

std::vector<cl_uint> sizes(const std::vector<SubDevice>& devices) {
  std::vector<cl_uint> units;
  units.reserve(devices.size());
  for (const SubDevice& one : devices) units.push_back(units_of(one));
  return units;
}

// All that the device's threads are allowed on, once it has run a command. For one call a process.
Cpus cpus_used_by(cl_device_id target) {
  const Devices devices({target});
  devices.fill_a_buffer();
  const std::scoped_lock lock(confined_mutex);
  Cpus all;
  for (const auto& [thread, cpus] : confined) {
    std::array<char, 16> name{};
    pthread_getname_np(thread, name.data(), name.size());
    const std::string_view known(name.data());
    if (known == "weft-helper" || known == "weft-runner") all.insert(cpus.begin(), cpus.end());
  }
  return all;
}

TEST(LargeMachine, DomainsNestFromSocketsDownToCores) {
  on_large_machine(from_to(0, 128), "128", [] {
    EXPECT_EQ(units_of(device()), 128);
    EXPECT_EQ(info<cl_bitfield>(clGetDeviceInfo, device(), CL_DEVICE_PARTITION_AFFINITY_DOMAIN),
              CL_DEVICE_AFFINITY_DOMAIN_NUMA | CL_DEVICE_AFFINITY_DOMAIN_L3_CACHE | CL_DEVICE_AFFINITY_DOMAIN_L2_CACHE |
                  CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE);
    EXPECT_EQ(info<cl_uint>(clGetDeviceInfo, device(), CL_DEVICE_NUM_SLICES_INTEL), 2);
    EXPECT_EQ(info<cl_uint>(clGetDeviceInfo, device(), CL_DEVICE_NUM_EUS_PER_SUB_SLICE_INTEL), 64);
    EXPECT_EQ(by_domain(device(), CL_DEVICE_AFFINITY_DOMAIN_L3_CACHE).size(), 8);

    const auto sockets = by_domain(device(), CL_DEVICE_AFFINITY_DOMAIN_NUMA);
    EXPECT_THAT(sizes(sockets), ElementsAre(64, 64));
    const auto caches = by_domain(sockets[1], CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE);
    EXPECT_THAT(sizes(caches), ElementsAre(16, 16, 16, 16));
    EXPECT_THAT(info<Partition>(clGetDeviceInfo, caches[0], CL_DEVICE_PARTITION_TYPE),
                ElementsAre(CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN, CL_DEVICE_AFFINITY_DOMAIN_L3_CACHE, 0));
    const Partition again{CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN, CL_DEVICE_AFFINITY_DOMAIN_NUMA, 0};
    EXPECT_EQ(clCreateSubDevices(caches[0], again.data(), 0, nullptr, nullptr), CL_DEVICE_PARTITION_FAILED);
    EXPECT_EQ(cpus_used_by(caches[1]), from_to(80, 96));
  });
}

TEST(LargeMachine, ALargeBuffersFirstContentsAreCopiedOnBothSockets) {
  on_large_machine(from_to(0, 128), "128", [] {
    const Session session;
    session.buffer(std::vector<char>(256 << 20));
    const std::scoped_lock lock(confined_mutex);
    std::set<unsigned> sockets;
    for (const auto& [thread, cpus] : confined) {
      EXPECT_EQ(cpus.size(), 16);
      sockets.insert(*cpus.begin() / 64);
    }
    EXPECT_THAT(sockets, ElementsAre(0, 1));
  });
}

// After a first launch, which runs in slices, that could fill a new buffer and writes only its first element.
bool has_brought_in_the_last_page(const std::string& parameter) {
  constexpr size_t kItems = 4 << 20;
  const Session session;
  const Kernel k = session.kernel("kernel void k(" + parameter + R"( a, global int* b) {
    if (get_global_id(0) == 0) *b = *a; })");
  const auto values = create<Memory>(clCreateBuffer, session.context(), 0, 4 * kItems, nullptr);
  session.run(k, {.global = {kItems}}, values, session.zeros<int>(1));
  const auto start = reinterpret_cast<uintptr_t>(
      clEnqueueMapBuffer(session.queue(), values, CL_TRUE, CL_MAP_READ, 0, 4, 0, nullptr, nullptr, nullptr));
  const auto page = static_cast<uintptr_t>(getpagesize());
  unsigned char is_resident = 0;
  EXPECT_EQ(mincore(reinterpret_cast<void*>(((start + 4 * kItems) / page - 1) * page), page, &is_resident), 0);
  return (is_resident & 1) != 0;
}

TEST(LargeMachine, PagesThatALaunchMayFillArePlacedFirstOnlyWhereThereAreSeveralNodes) {
  on_large_machine(from_to(48, 80), "32", [] {
    EXPECT_TRUE(has_brought_in_the_last_page("global int*"));
    EXPECT_FALSE(has_brought_in_the_last_page("global const int*"));
  });
  on_large_machine(from_to(0, 32), "32", [] { EXPECT_FALSE(has_brought_in_the_last_page("global int*")); });
}

TEST(LargeMachine, EqualAndCountedPartsAreRunsOfNeighbours) {
  on_large_machine(from_to(0, 128), "128", [] {
    const auto equal = partition(device(), {CL_DEVICE_PARTITION_EQUALLY, 40, 0});
    EXPECT_THAT(sizes(equal), ElementsAre(40, 40, 40));
    const auto counted = partition(equal[1], {CL_DEVICE_PARTITION_BY_COUNTS, 3, 30, 1, 0, 0});
    EXPECT_THAT(sizes(counted), ElementsAre(3, 30, 1));
    EXPECT_EQ(cpus_used_by(counted[1]), from_to(43, 73));
  });
}

TEST(LargeMachine, NamesPickCpus) {
  on_large_machine(from_to(0, 128), "128", [] {
    const auto named = partition(device(), {CL_DEVICE_PARTITION_BY_NAMES_INTEL, 127, 0, 70, -1, 0});
    EXPECT_EQ(cpus_used_by(named[0]), (Cpus{0, 70, 127}));
  });
}

TEST(LargeMachine, SubDevicesStayInsideTheProcesssMask) {
  on_large_machine(from_to(60, 70), "128", [] {
    const auto sockets = by_domain(device(), CL_DEVICE_AFFINITY_DOMAIN_NUMA);
    EXPECT_THAT(sizes(sockets), ElementsAre(4, 6));
    EXPECT_EQ(cpus_used_by(sockets[1]), from_to(64, 70));
  });
}

TEST(LargeMachine, AQuotaIsDividedAndEachPartMayMoveWithinItsSocket) {
  on_large_machine(from_to(0, 128), "6", [] {
    const auto sockets = by_domain(device(), CL_DEVICE_AFFINITY_DOMAIN_NUMA);
    EXPECT_THAT(sizes(sockets), ElementsAre(3, 3));
    EXPECT_EQ(cpus_used_by(sockets[1]), from_to(64, 128));
  });
}

}  // namespace
}  // namespace weft::test
