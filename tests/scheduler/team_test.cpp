#include "scheduler/team.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <latch>
#include <stdexcept>
#include <thread>
#include <vector>

namespace weft::scheduler {
namespace {

constexpr unsigned kMembers = 4;

Team& team() {
  static auto* const kTeam = new Team(allowed_cpus(), kMembers);
  return *kTeam;
}

// Whether `split(body)` does each index of [0, count) exactly once.
template <class Split>
bool covers(uint64_t count, const Split& split) {
  std::vector<std::atomic<int>> visits(count);
  split([&](uint64_t first, uint64_t end) {
    for (uint64_t index = first; index < end; ++index) ++visits.at(index);
  });
  return std::ranges::all_of(visits, [](const std::atomic<int>& times) { return times == 1; });
}

TEST(Team, EveryIndexIsDoneOnce) {
  Rate rate;
  for (const uint64_t count : {1, 2, 3, 5, 31, 32, 33, 1000, 100'003, 7}) {
    EXPECT_TRUE(covers(count, [&](const RangeBody& body) { team().share(count, kMembers, body); })) << count;
    EXPECT_TRUE(covers(count, [&](const RangeBody& body) { team().run(count, 1, rate, body); })) << count;
  }
}

TEST(Team, AllMembersWorkAtOnce) {
  std::latch together(kMembers);
  EXPECT_TRUE(covers(kMembers, [&](const RangeBody& body) {
    team().share(kMembers, kMembers, [&](uint64_t first, uint64_t end) {
      together.arrive_and_wait();
      body(first, end);
    });
  }));
}

#ifdef __SANITIZE_THREAD__
void race_between_members() {
  std::latch together(2);
  uint64_t unguarded = 0;
  team().share(2, 2, [&](uint64_t first, uint64_t) {
    together.arrive_and_wait();
    unguarded = first;
  });
  std::exit(0);
}

TEST(Team, WhatThreadSanitizerIsToldHidesNoRaceBetweenMembers) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_DEATH(race_between_members(), "data race");
}
#endif

TEST(Team, ARangeThatProvesLongIsSharedDespiteItsHistory) {
  Rate rate;
  team().run(1'000'000, 1, rate, [](uint64_t, uint64_t) {});
  const std::thread::id caller = std::this_thread::get_id();
  std::atomic<bool> helped = false;
  team().run(64, 1, rate, [&](uint64_t first, uint64_t) {
    if (std::this_thread::get_id() != caller) {
      helped = true;
      helped.notify_all();
    } else if (first == 0) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    } else {
      helped.wait(false);
    }
  });
  EXPECT_TRUE(helped);
}

TEST(Team, AnIndexMayWaitForTheOneBeforeIt) {
  constexpr uint64_t kCount = 500;
  std::atomic<uint64_t> done = 0;
  team().share(kCount, kMembers, [&](uint64_t first, uint64_t end) {
    for (uint64_t seen = done; seen != first; seen = done) done.wait(seen);
    done = end;
    done.notify_all();
  });
  EXPECT_EQ(done, kCount);
}

TEST(Team, MoreCallersThanSlotsAllFinish) {
  std::atomic<int> right = 0;
  {
    std::vector<std::jthread> callers(16);
    for (std::jthread& caller : callers) {
      caller = std::jthread([&] {
        right += covers(20'000, [](const RangeBody& body) { team().share(20'000, kMembers, body); }) ? 1 : 0;
      });
    }
  }
  EXPECT_EQ(right, 16);
}

TEST(Team, AnExceptionReachesTheCallerAndLeavesTheTeamUsable) {
  const auto fail_at_end = [](uint64_t, uint64_t end) {
    if (end == 100) throw std::range_error("the last chunk");
  };
  EXPECT_THROW(team().share(100, kMembers, fail_at_end), std::range_error);
  EXPECT_TRUE(covers(100, [](const RangeBody& body) { team().share(100, kMembers, body); }));
}

}  // namespace
}  // namespace weft::scheduler
