#include "scheduler/team.h"

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <filesystem>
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

RangeBody for_each_chunk(const std::function<void(uint64_t first, uint64_t end)>& visit) {
  return [visit](abi::Chunks& chunks) {
    do {
      visit(chunks.first, chunks.end);
    } while (chunks.next());
  };
}

// Whether `split(body)` does each index of [0, count) exactly once.
template <class Split>
bool covers(uint64_t count, const Split& split) {
  std::vector<std::atomic<int>> visits(count);
  split(for_each_chunk([&](uint64_t first, uint64_t end) {
    for (uint64_t index = first; index < end; ++index) ++visits.at(index);
  }));
  return std::ranges::all_of(visits, [](const std::atomic<int>& times) { return times == 1; });
}

bool shares(Team& team, uint64_t count) {
  return covers(count, [&](const RangeBody& body) { team.share({.end = count}, kVeryLong, body); });
}

// Returns only if they do.
void have_all_work_at_once(Team& team, unsigned members) {
  std::latch together(members);
  team.share({.end = members}, kVeryLong, [&](abi::Chunks&) { together.arrive_and_wait(); });
}

ptrdiff_t count_threads() { return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {}); }

// A thread that has been joined stays listed for a moment.
bool comes_down_to(ptrdiff_t threads) {
  for (int tries = 0; tries < 1000 && count_threads() > threads; ++tries)
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  return count_threads() <= threads;
}

TEST(Team, EveryIndexIsDoneOnce) {
  Rate rate;
  for (const uint64_t count : {1, 2, 3, 5, 31, 32, 33, 1000, 100'003, 7}) {
    EXPECT_TRUE(shares(team(), count)) << count;
    EXPECT_TRUE(covers(count, [&](const RangeBody& body) { team().run({.end = count}, rate, body); })) << count;
  }
}

TEST(Team, OnlyTheCrewsThatARangeNeedsGetThreadsAndTheyEndWithTheTeam) {
  have_all_work_at_once(team(), kMembers);
  const ptrdiff_t before = count_threads();
  {
    Team large(allowed_cpus(), 64);
    have_all_work_at_once(large, 4);
    EXPECT_LE(count_threads(), before + 3);
    have_all_work_at_once(large, 64);
  }
  EXPECT_TRUE(comes_down_to(before));
}

TEST(Team, ARangeSharedInPassingLeavesNoThread) {
  const ptrdiff_t before = count_threads();
  Team fresh(allowed_cpus(), 2);
  std::latch together(2);
  fresh.share_in_passing({.end = 2, .bytes = 1 << 30}, kVeryLong, [&](abi::Chunks&) { together.arrive_and_wait(); });
  EXPECT_TRUE(comes_down_to(before));
}

TEST(Team, ManyCallersGetOnWhileTheHelpersComeAndGo) {
  Team fresh(allowed_cpus(), 2);
  std::vector<std::jthread> callers(32);
  for (std::jthread& caller : callers) {
    caller = std::jthread([&] {
      for (int round = 0; round < 10; ++round) {
        EXPECT_TRUE(covers(1000, [&](const RangeBody& body) {
          fresh.share_in_passing({.end = 1000, .bytes = 1 << 30}, kVeryLong, body);
        }));
      }
    });
  }
}

TEST(Team, AMemberIsCalledOnceForAllItsChunks) {
  std::atomic<unsigned> calls = 0;
  std::atomic<unsigned> chunks = 0;
  const RangeBody count_chunks = for_each_chunk([&](uint64_t, uint64_t) { ++chunks; });
  team().share({.end = 100'000}, kVeryLong, [&](abi::Chunks& all) {
    ++calls;
    count_chunks(all);
  });
  EXPECT_LE(calls, kMembers);
  EXPECT_GE(chunks, 16 * kMembers);
}

#ifdef __SANITIZE_THREAD__
void race_between_members() {
  std::latch together(2);
  uint64_t unguarded = 0;
  team().share({.end = 2}, kVeryLong, [&](abi::Chunks& chunks) {
    together.arrive_and_wait();
    unguarded = chunks.first;
  });
  std::exit(0);
}

TEST(Team, WhatThreadSanitizerIsToldHidesNoRaceBetweenMembers) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_DEATH(race_between_members(), "data race");
}
#else
// ThreadSanitizer lets no child of a process with threads start one.
bool holds_in_fork(const std::function<bool()>& holds) {
  const pid_t child = fork();
  if (child == 0) _exit(holds() ? 0 : 1);
  int status = -1;
  waitpid(child, &status, 0);
  return status == 0;
}

TEST(Team, ParentAndChildEachStartAfreshAfterAFork) {
  for (int round = 0; round < 20; ++round) {
    have_all_work_at_once(team(), kMembers);
    EXPECT_TRUE(holds_in_fork([] {
      have_all_work_at_once(team(), kMembers);
      return shares(team(), 1000);
    }));
  }
}

TEST(Team, AChildForkedDuringARangeWorksAlone) {
  std::latch started(1);
  std::latch forked(1);
  const std::jthread busy([&] {
    team().share({.end = 2}, kVeryLong, for_each_chunk([&](uint64_t first, uint64_t) {
                   if (first == 0) started.count_down();
                   forked.wait();
                 }));
  });
  started.wait();
  EXPECT_TRUE(holds_in_fork([] { return shares(team(), 1000) && count_threads() == 1; }));
  forked.count_down();
}
#endif

TEST(Team, ARangeThatProvesLongIsSharedDespiteItsHistory) {
  Rate rate;
  team().run({.end = 1'000'000}, rate, for_each_chunk([](uint64_t, uint64_t) {}));
  const std::thread::id caller = std::this_thread::get_id();
  std::atomic<bool> helped = false;
  team().run({.end = 64}, rate, for_each_chunk([&](uint64_t first, uint64_t) {
               if (std::this_thread::get_id() != caller) {
                 helped = true;
               } else if (!helped) {
                 std::this_thread::sleep_for(std::chrono::milliseconds(first == 0 ? 1 : 200));
               }
             }));
  EXPECT_TRUE(helped);
}

TEST(Team, AnIndexMayWaitForTheOneBeforeItWhileOtherRangesDoTheSame) {
  constexpr uint64_t kCount = 500;
  std::vector<std::jthread> callers(3);
  for (std::jthread& caller : callers) {
    caller = std::jthread([&] {
      std::atomic<uint64_t> done = 0;
      team().share({.end = kCount, .weight = 64, .is_in_order = true}, kVeryLong,
                   for_each_chunk([&](uint64_t first, uint64_t end) {
                     while (done != first) std::this_thread::yield();
                     done = end;
                   }));
      EXPECT_EQ(done, kCount);
    });
  }
}

TEST(Team, ACrewThatWasBusyJoinsALongRangeLater) {
  Team pair(allowed_cpus(), 2);
  std::latch both_busy(3);
  std::atomic<bool> may_leave = false;
  const std::jthread other([&] {
    pair.share({.end = 2}, kVeryLong, [&](abi::Chunks&) {
      both_busy.count_down();
      while (!may_leave) std::this_thread::yield();
    });
  });
  both_busy.arrive_and_wait();
  for (int round = 0; round < 100; ++round) EXPECT_TRUE(shares(pair, 100));

  std::latch together(2);
  pair.share({.end = 2}, kVeryLong, [&](abi::Chunks&) {
    may_leave = true;
    together.arrive_and_wait();
  });
}

TEST(Team, ManyCallersAllFinish) {
  std::atomic<int> right = 0;
  {
    std::vector<std::jthread> callers(16);
    for (std::jthread& caller : callers) caller = std::jthread([&] { right += shares(team(), 20'000) ? 1 : 0; });
  }
  EXPECT_EQ(right, 16);
}

TEST(Team, AnExceptionReachesTheCallerAndLeavesTheTeamUsable) {
  const auto fail_at_end = [](uint64_t, uint64_t end) {
    if (end == 100) throw std::range_error("the last chunk");
  };
  EXPECT_THROW(team().share({.end = 100}, kVeryLong, for_each_chunk(fail_at_end)), std::range_error);
  EXPECT_TRUE(shares(team(), 100));
}

}  // namespace
}  // namespace weft::scheduler
