// What sharing a range would cost on large machines, counted on a simulated clock.
#include <gtest/gtest.h>
#include <hwloc.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <set>
#include <string>

#include "benchmarks/model/machines.h"
#include "benchmarks/model/simulated_team.h"

namespace weft::model {
namespace {

using scheduler::Rate;
using scheduler::Topology;

constexpr double kMicrosecond = 1e3;
constexpr double kMillisecond = 1e6;
constexpr uint64_t kMiB = 1 << 20;

// 8 fast cores with two hardware threads each, and 16 slow ones. hwloc's notation has no kinds of core, but its files
// do.
Topology mixed_cores() {
  hwloc_topology_t machine = nullptr;
  hwloc_topology_init(&machine);
  hwloc_topology_set_synthetic(machine, "pack:1 numa:1 l3:1 core:24 pu:2");
  hwloc_topology_load(machine);
  hwloc_bitmap_t fast = hwloc_bitmap_alloc();
  hwloc_bitmap_t cpus = hwloc_bitmap_alloc();
  for (unsigned core = 0; core < 16; ++core) hwloc_bitmap_set(cpus, 2 * core);
  hwloc_cpukinds_register(machine, cpus, 0, 0, nullptr, 0);
  hwloc_bitmap_set_range(fast, 32, 47);
  hwloc_cpukinds_register(machine, fast, 1, 0, nullptr, 0);
  hwloc_bitmap_or(cpus, cpus, fast);
  hwloc_topology_restrict(machine, cpus, 0);
  const std::string file = testing::TempDir() + "weft-machine-" + std::to_string(getpid()) + ".xml";
  hwloc_topology_export_xml(machine, file.c_str(), 0);
  hwloc_bitmap_free(fast);
  hwloc_bitmap_free(cpus);
  hwloc_topology_destroy(machine);
  setenv("HWLOC_XMLFILE", file.c_str(), 1);
  Topology topology = scheduler::read_topology();
  unsetenv("HWLOC_XMLFILE");
  std::filesystem::remove(file);
  return topology;
}

Topology two_sockets() { return synthetic("pack:2 numa:1 l3:1 core:64 pu:2"); }
Topology sixteen_caches() { return synthetic("pack:2 numa:2 l3:4 core:8 pu:2"); }

SimulatedTeam team_of(const Topology& machine) { return {machine, first_cpus(machine, machine.size())}; }

Launch computing(double nanoseconds, uint64_t groups = 16384) {
  return {.work = {.end = groups}, .nanoseconds = nanoseconds};
}
Launch streaming(uint64_t bytes, uint64_t groups) { return {.work = {.end = groups, .bytes = bytes}, .streams = true}; }

// Once its rate is known.
Outcome run_again(SimulatedTeam& team, const Launch& launch) {
  Rate rate;
  for (int time = 0; time < 3; ++time) team.run(launch, rate);
  return team.run(launch, rate);
}

template <class Key>
std::map<unsigned, unsigned> count_owners(const Outcome& outcome, const Key& key) {
  std::map<unsigned, unsigned> counts;
  for (const Thread owner : outcome.owners) ++counts[key(owner)];
  return counts;
}

// The chunk that holds each part's first index, as the lineup divides the range.
std::map<uint64_t, Thread> starters(const Outcome& outcome, uint64_t count) {
  std::map<uint64_t, Thread> by_first;
  for (const Chunk& chunk : outcome.chunks) by_first[chunk.first] = chunk.thread;
  std::map<uint64_t, Thread> found;
  const uint64_t parts = outcome.owners.size();
  for (uint64_t part = 0; part < parts; ++part) {
    const uint64_t first = (part * count + parts - 1) / parts;
    found[first] = by_first.at(first);
  }
  return found;
}

class Policy : public testing::TestWithParam<Topology (*)()> {
 protected:
  const Topology machine_ = GetParam()();
  SimulatedTeam team_ = team_of(machine_);
};

INSTANTIATE_TEST_SUITE_P(TwoSockets, Policy, testing::Values(two_sockets));
INSTANTIATE_TEST_SUITE_P(SixteenCaches, Policy, testing::Values(sixteen_caches));
INSTANTIATE_TEST_SUITE_P(MixedCores, Policy, testing::Values(mixed_cores));

TEST_P(Policy, EveryIndexIsTakenOnceFromAnyCpu) {
  for (const uint64_t count : {1, 2, 3, 31, 100, 257, 1000, 100'003}) {
    for (const bool is_in_order : {false, true}) {
      team_.callers_cpu = machine_[count % machine_.size()].number;
      const Launch launch{.work = {.first = 7, .end = 7 + count, .is_in_order = is_in_order}, .nanoseconds = 1e9};
      Outcome outcome = team_.share(launch, launch.nanoseconds);
      if (!is_in_order) std::ranges::sort(outcome.chunks, {}, &Chunk::first);
      uint64_t next = 7;
      for (const Chunk& chunk : outcome.chunks) ASSERT_EQ(std::exchange(next, chunk.end), chunk.first);
      EXPECT_EQ(next, 7 + count);
    }
  }
}

TEST_P(Policy, WakesAreInProportionToMembers) {
  for (const bool are_asleep : {false, true}) {
    team_.helpers_are_asleep = are_asleep;
    for (uint64_t groups = 1; groups <= machine_.size(); ++groups) {
      const Outcome outcome = team_.share(computing(1e10, groups), 1e10);
      EXPECT_EQ(outcome.members, groups);
      EXPECT_EQ(outcome.woken, std::bit_ceil(groups) - 1);
    }
  }
}

TEST_P(Policy, MembersGrowWithTheWorkButMoreSlowly) {
  EXPECT_EQ(run_again(team_, computing(10 * kMicrosecond)).woken, 0);
  EXPECT_EQ(run_again(team_, computing(30 * kMicrosecond)).woken, 1);
  EXPECT_EQ(run_again(team_, computing(110 * kMicrosecond)).woken, 7);
  EXPECT_EQ(run_again(team_, computing(kMillisecond)).woken, 31);
  EXPECT_EQ(run_again(team_, computing(100 * kMillisecond)).woken, machine_.size() - 1);
}

TEST_P(Policy, NoThreadWakesThemAll) {
  team_.helpers_are_asleep = true;
  const Outcome outcome = team_.share(computing(1e9), 1e9);
  EXPECT_EQ(outcome.woken, machine_.size() - 1);
  EXPECT_LE(outcome.most_woken_by_one, 24);
}

TEST_P(Policy, PartsStayWithTheirThreadsBetweenEqualLaunches) {
  for (const double time : {25 * kMicrosecond, 0.2 * kMillisecond, 0.56 * kMillisecond, kMillisecond,
                            5.3 * kMillisecond, 50 * kMillisecond}) {
    const Launch launch = computing(time);
    Rate rate;
    for (int warming = 0; warming < 3; ++warming) team_.run(launch, rate);
    std::map<uint64_t, Thread> before = starters(team_.run(launch, rate), launch.work.end);
    double kept = 0;
    double all = 0;
    for (int round = 0; round < 40; ++round) {
      const std::map<uint64_t, Thread> now = starters(team_.run(launch, rate), launch.work.end);
      for (const auto& [first, thread] : now) kept += before.contains(first) && before[first] == thread ? 1 : 0;
      all += static_cast<double>(now.size());
      before = now;
    }
    EXPECT_GE(kept / all, 0.95) << time;
  }
}

TEST_P(Policy, PagesAreFirstTouchedOnTheNodeThatWorksThere) {
  for (const uint64_t bytes : {8 * kMiB, 100 * kMiB, 4096 * kMiB}) {
    // A copy, and then a kernel of another shape and length, from a thread that has moved.
    const Launch copy = streaming(bytes, bytes / 16384);
    team_.callers_cpu = machine_.front().number;
    team_.touch_first(copy, static_cast<double>(bytes) / 25);
    team_.callers_cpu = machine_.back().number;
    const Launch kernel = streaming(3 * bytes, 100'000);
    uint64_t local = 0;
    for (const Chunk& chunk : run_again(team_, kernel).chunks) {
      const bool is_local =
          team_.node_of_page(static_cast<double>(chunk.first) / 100'000) == team_.node_of(chunk.thread);
      local += is_local ? chunk.end - chunk.first : 0;
    }
    // Members of a short copy arrive at different times, and the early ones steal.
    EXPECT_GE(local, bytes == 8 * kMiB ? 90'000 : 95'000) << bytes;
  }
}

TEST_P(Policy, NothingIsStolenFromAfarWhileNearerWorkIsLeft) {
  // One thread of every third crew never comes, so there is much to steal everywhere.
  for (unsigned crew = 2; crew < machine_.size(); crew += 3) team_.delays[{crew, 0}] = 1e12;
  const uint64_t part_length = 1000;
  const Launch launch = computing(1e9, part_length * machine_.size());
  const Outcome outcome = team_.share(launch, 1e9);
  const auto neighbourhood = [&](Thread thread) { return team_.crew_of(thread).neighbourhood; };
  std::map<unsigned, uint64_t> left_in_node;
  std::map<unsigned, uint64_t> left_in_neighbourhood;
  for (const Thread owner : outcome.owners) {
    left_in_node[team_.node_of(owner)] += part_length;
    left_in_neighbourhood[neighbourhood(owner)] += part_length;
  }
  size_t stolen_afar = 0;
  for (const Chunk& chunk : outcome.chunks) {
    const Thread owner = outcome.owners[chunk.first / part_length];
    if (team_.node_of(owner) != team_.node_of(chunk.thread)) EXPECT_EQ(left_in_node[team_.node_of(chunk.thread)], 0);
    if (neighbourhood(owner) != neighbourhood(chunk.thread)) {
      ++stolen_afar;
      EXPECT_EQ(left_in_neighbourhood[neighbourhood(chunk.thread)], 0);
    }
    left_in_node[team_.node_of(owner)] -= chunk.end - chunk.first;
    left_in_neighbourhood[neighbourhood(owner)] -= chunk.end - chunk.first;
  }
  EXPECT_EQ(stolen_afar != 0, left_in_neighbourhood.size() > 1);
}

TEST_P(Policy, MembersLookAtFewPartsBesideTheirOwn) {
  const Outcome outcome = team_.share(computing(1e9, machine_.size()), 1e9);
  EXPECT_LE(outcome.probes, 12 * machine_.size());
}

TEST_P(Policy, ThreadsThatGetNoCoreHoldNothingUp) {
  const Launch launch = computing(100 * kMillisecond);
  const double undisturbed = team_.share(launch, launch.nanoseconds).nanoseconds;
  // These are the first to be woken, which would have woken others.
  team_.delays = {{{1, 0}, 1e9}, {{2, 0}, 1e9}, {{2, 1}, 1e9}};
  const auto size = static_cast<double>(machine_.size());
  EXPECT_LT(team_.share(launch, launch.nanoseconds).nanoseconds, 1.1 * undisturbed * size / (size - 3));
}

TEST_P(Policy, SecondHardwareThreadsComeLast) {
  std::set<uint64_t> cores;
  for (const scheduler::Cpu& cpu : machine_) cores.insert(cpu.in(scheduler::Domain::core));
  for (const uint64_t bytes : {uint64_t{0}, 1024 * kMiB}) {
    const Outcome outcome = team_.share({.work = {.end = std::bit_floor(cores.size()), .bytes = bytes}}, 1e9);
    for (const Thread owner : outcome.owners) EXPECT_EQ(team_.crew_of(owner).hardware_thread, 0);
  }
}

TEST(Seating, AShortLaunchStaysBesideItsCaller) {
  SimulatedTeam team = team_of(sixteen_caches());
  const auto neighbourhood = [&](Thread thread) { return team.crew_of(thread).neighbourhood; };
  team.callers_cpu = 7 * 16 + 3;
  EXPECT_EQ(count_owners(team.share(computing(1e9, 8), 1e9), neighbourhood), (std::map<unsigned, unsigned>{{7, 8}}));
  EXPECT_EQ(count_owners(team.share(computing(1e9, 32), 1e9), neighbourhood),
            (std::map<unsigned, unsigned>{{4, 8}, {5, 8}, {6, 8}, {7, 8}}));
}

TEST(Seating, ARangeThatStreamsGetsEveryNodeAndCacheBeforeItFillsOne) {
  SimulatedTeam team = team_of(sixteen_caches());
  team.callers_cpu = 100;
  EXPECT_EQ(
      count_owners(team.share(streaming(1024 * kMiB, 4), 1e8), [&](Thread thread) { return team.node_of(thread); })
          .size(),
      4);
  const auto by_cache = count_owners(team.share(streaming(1024 * kMiB, 32), 1e8),
                                     [&](Thread thread) { return team.crew_of(thread).neighbourhood; });
  EXPECT_EQ(by_cache.size(), 16);
  for (const auto& [cache, members] : by_cache) EXPECT_EQ(members, 2);
}

TEST(Seating, ALaunchTooShortToTouchMuchOfItsBuffersIsNotSpread) {
  EXPECT_FALSE(scheduler::staffing_for({.end = 1000, .bytes = 1024 * kMiB}, 100'000, 256).is_spread);
}

TEST(Seating, SlowCoresComeAfterFastOnesAndDoNotHoldALaunchUp) {
  SimulatedTeam team = team_of(mixed_cores());
  const auto slowness = [&](Thread thread) { return team.crew_of(thread).slowness; };
  EXPECT_EQ(count_owners(team.share(computing(1e9, 8), 1e9), slowness), (std::map<unsigned, unsigned>{{0, 8}}));
  const Outcome outcome = team.share(computing(1e9), 1e9);
  EXPECT_EQ(count_owners(outcome, slowness), (std::map<unsigned, unsigned>{{0, 16}, {1, 16}}));
  const Costs costs;
  const double speed = 8 * costs.second_thread_gain + 16 / costs.slow_core_factor;
  EXPECT_LT(outcome.nanoseconds, 1.05 * 1e9 / speed);
}

TEST(Seating, ThreadsKeepToTheAllowedCpusOfOneCacheAndNode) {
  const auto places = [](const char* machine, const scheduler::CpuList& cpus, size_t threads) {
    const scheduler::Seating seating(synthetic(machine), cpus, threads);
    std::vector<scheduler::CpuList> all;
    all.reserve(seating.neighbourhoods().size());
    for (const scheduler::Neighbourhood& near : seating.neighbourhoods()) all.push_back(near.cpus);
    return all;
  };
  using Places = std::vector<scheduler::CpuList>;
  EXPECT_EQ(places("pack:2 numa:1 l3:2 core:2 pu:1", {1, 2, 3, 7}, 4), (Places{{1}, {2, 3}, {7}}));
  EXPECT_EQ(places("pack:1 l3:1 numa:2 core:2 pu:1", {0, 1, 2, 3}, 4), (Places{{0, 1}, {2, 3}}));
  EXPECT_EQ(places("pack:2 numa:1 l3:2 core:2 pu:1", {1, 2, 3, 7}, 3), (Places{{1, 2, 3, 7}}));
}

}  // namespace
}  // namespace weft::model
