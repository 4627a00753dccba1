// Races between work-items, and reads of local memory that nobody wrote.
#include "tests/check/check_test.h"

namespace weft::test {
namespace {

class Races : public CheckTest {
 protected:
  // Gives the body a `tile` of the group's size, and SYNC.
  static std::string with_tile(const std::string& body, const std::string& functions = "") {
    return in_kernel("local int tile[16];\n" + body,
                     "#define SYNC barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);\n" + functions);
  }
};

TEST_F(Races, AReadThatDoesNotWaitForItsWriteIsReported) {
  expect_bug(with_tile("tile[l] = in[i];  // note\n«|SYNC»\nout[i] = tile[15 - l];  // error"),
             {"data race on 'tile'", "no barrier lies between them"});
}

TEST_F(Races, AWriteThatDoesNotWaitForAReadIsReported) {
  expect_bug(with_tile(R"(for (int turn = 0; turn < n / 16; ++turn) {
      tile[l] = in[turn * 16 + l];  // error
      SYNC
      out[i] += tile[(l + 1) % 16];  // note
      «|SYNC»
    })"),
             {"data race on 'tile'"});
}

TEST_F(Races, NeighboursInOneVectorAreToldApart) {
  expect_bug(with_tile("tile[l] = 1; SYNC\nint x = tile[l ^ 1];  // note\n«|SYNC»\ntile[l] = x + 1;  // error"),
             {"data race"});
}

TEST_F(Races, LanesThatWriteOnePlaceAtOnceAreReported) {
  expect_bug(in_kernel("if (i < 2) out[«0|i»] = i + 1;  // error"),
             {"data race on 'out'", "work-item 0 ", "work-item 1 "});
}

TEST_F(Races, AWriterThatAlsoReadIsNotTakenForTheOnlyReader) {
  for (const char* writer : {"0", "7", "15"}) {
    expect_bug(with_tile(std::string("if (l == 0) tile[0] = 1; SYNC\nout[i] = tile[0];  // note\n«|SYNC»\nif (l == ") +
                         writer + ") tile[0] = 2;  // error"),
               {"data race"});
  }
}

TEST_F(Races, AReductionThatReliesOnLockStepIsReported) {
  expect_bug(with_tile(R"(volatile local int* sums = tile;
    sums[l] = in[i]; SYNC
    for (int gap = 8; gap > 0; gap /= 2) {
      int other = l < gap ? sums[l + gap] : 0;  // error
      if (l < gap) sums[l] += other;  // note
      «|SYNC»
    })"),
             {"data race on 'tile'"});
}

TEST_F(Races, ASumWithoutAtomicsIsReported) {
  expect_bug(in_kernel("«out[0] += in[i]|atomic_add(out, in[i])»;  // error"), {"data race on 'out'", "index 0 "});
}

TEST_F(Races, ABarrierDoesNotOrderGroups) {
  expect_bug(with_tile("out[i] = i;  // note\nSYNC\ntile[l] = out[«(i + 16) % n|i ^ 1»];  // error"),
             {"no barrier can order two groups"});
}

TEST_F(Races, GroupsThatWriteOnePlaceAreReported) {
  expect_bug(in_kernel("if (l == 0) out[«0|get_group_id(0)»] = i;  // error"), {"data race on 'out'", "in group 1]"});
}

TEST_F(Races, ClearingACounterThatOtherGroupsUseIsReported) {
  expect_bug(with_tile("if (l == 0) out[«0|i»] = 0;  // note\nSYNC\natomic_inc(&out[«0|i - l»]);  // error"),
             {"atomically updates"});
}

TEST_F(Races, AReadThatDoesNotWaitForAtomicsIsReported) {
  expect_bug(
      with_tile("tile[l] = 0; SYNC\natomic_inc(&tile[in[i] % 3]);  // note\n«|SYNC»\nout[i] = tile[l];  // error"),
      {"data race on 'tile'"});
}

TEST_F(Races, AStencilInPlaceIsReported) {
  set_arguments_ = [&](cl_kernel k) { set_arguments(k, out_, out_, kItems); };
  expect_bug(in_kernel("int x = in[«(i + 1) % n|i»];  // note\nout[i] = x + 1;  // error"), {"data race"});
}

TEST_F(Races, SubBuffersRaceOnlyWhereTheyOverlap) {
  const Memory whole = zeros<int>(2 * kItems);
  const auto part = [&](size_t start) {
    const cl_buffer_region region{start * sizeof(int), kItems * sizeof(int)};
    return create<Memory>(clCreateSubBuffer, whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region);
  };
  const Memory lower = part(0);
  const Memory upper = part(kItems / 2);
  set_arguments_ = [&](cl_kernel k) { set_arguments(k, upper, lower, kItems); };
  expect_bug(in_kernel("int x = in[«i|i % 32»];  // note\nout[i] = x + 1;  // error"), {"data race"});
}

TEST_F(Races, AccessesOfDifferentSizesMeet) {
  expect_bug(with_tile("((local char*)tile)[4 * l + 3] = 1;  // note\n«|SYNC»\nout[i] = tile[l / 2];  // error"),
             {"data race"});
}

TEST_F(Races, VectorsThatOverlapAreReported) {
  expect_bug(in_kernel("if (i < 16) «vstore4((int4)(i), 0, out + 3 * i)|vstore3((int3)(i), i, out)»;  // error"),
             {"data race"});
}

TEST_F(Races, CopiesOfStructsAreChecked) {
  expect_bug(in_kernel("if (i < 12) ((global Five*)out)[i «/ 2|»] = ((global const Five*)in)[i];  // error",
                       "typedef struct { int v[5]; } Five;"),
             {"data race on 'out'"});
}

TEST_F(Races, AProgramScopeVariableIsChecked) {
  options_ = "-cl-std=CL3.0";
  expect_bug(in_kernel("«|if (i == 0)» last = i;  // error", "global int last;"), {"data race on 'last'"});
}

TEST_F(Races, ArraysThatChangePlacesAreFollowed) {
  expect_bug(with_tile(R"(local int other[16];
    local int *from = tile, *to = other;
    from[l] = in[i];
    SYNC
    for (int gap = 1; gap < n / 4; gap *= 2) {
      int x = from[(l + gap) % 16];  // error
      to[l] = x + gap;  // note
      «|SYNC»
      local int* was = from; from = to; to = was;
    })"),
             {"data race"});
}

TEST_F(Races, ACopyThatIsNotWaitedForIsReported) {
  expect_bug(with_tile(R"(event_t done = async_work_group_copy(tile, in + i - l, 16, 0);  // note
    «|wait_group_events(1, &done);»
    out[i] = tile[15 - l];  // error)"),
             {"data race on 'tile'"});
}

TEST_F(Races, ASubGroupBarrierOrdersOnlyItsSubGroup) {
  options_ = "-cl-std=CL3.0";
  expect_bug(with_tile(R"(tile[l] = sub_group_reduce_add(in[i]);  // note
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = tile[l ^ «8|7»];  // error)"),
             {"data race on 'tile'"});
}

TEST_F(Races, LocalMemoryThatNobodyWroteIsReported) {
  expect_bug(with_tile("if (l < «12|16») tile[l] = 1;\nSYNC\nout[i] = tile[15 - l];  // error"),
             {"that nobody wrote, in 'tile'", "index 15 ", "seen 16 times"});
}

TEST_F(Races, WhatAnEarlierGroupWroteDoesNotCount) {
  expect_bug(with_tile("«if (i < 16)|» tile[l] = 1;\nSYNC\nout[i] = tile[l];  // error"),
             {"nobody wrote", "seen 48 times"});
}

TEST_F(Races, AHistogramThatIsNotClearedIsReported) {
  expect_bug(with_tile("«|tile[l] = 0;» SYNC\natomic_inc(&tile[in[i] % 4]);  // error"), {"nobody wrote"});
}

TEST_F(Races, NeighbouringBytesAndComponentsAreApart) {
  expect_clean(in_kernel("((global char*)out)[i] = i;\n((global short*)out)[64 + i] = i;"));
  expect_clean(with_tile(R"(local float3 points[16];
    points[l].x = l;
    SYNC
    points[l].yz = points[15 - l].x;
    SYNC
    out[i] = length(points[l ^ 1]);)"));
}

TEST_F(Races, AnAtomicExchangeMayBeTheFirstWrite) {
  expect_clean(in_kernel(
      "local float most;\nif (l == 0) atomic_xchg(&most, 1.0f);\nbarrier(CLK_LOCAL_MEM_FENCE);\nout[i] = most;"));
}

TEST_F(Races, PaddingNeedNotBeWritten) {
  expect_clean(with_tile(R"(local Padded all[16];
    all[l].number = l;
    SYNC
    Padded copy = all[15 - l];
    out[i] = copy.number;)",
                         "typedef struct { char unused; int number; } Padded;"));
}

TEST_F(Races, WritesOfOneValueAreNoRace) {
  expect_clean(with_tile(
      "tile[0] = n;\nSYNC\nif (in[i] % 3 == 0) out[0] = tile[0];\n((global int3*)out)[1] = (int3)(1, 2, n);"));
}

TEST_F(Races, AtomicsOnFloatsAreNoRace) {
  expect_clean(in_kernel(R"(int seen = out[0], old;
    do old = seen; while ((seen = atomic_cmpxchg(out, old, as_int(as_float(old) + 1))) != old);)"));
  EXPECT_EQ(read<float>(out_)[0], kItems);
}

TEST_F(Races, ALockOrdersWhatItGuards) {
  expect_clean(in_kernel(R"(for (bool done = false; !done;) {
      if (atomic_xchg(out, 1) != 0) continue;
      mem_fence(CLK_GLOBAL_MEM_FENCE);
      out[1] += i;
      mem_fence(CLK_GLOBAL_MEM_FENCE);
      atomic_xchg(out, 0);
      done = true;
    })"));
  EXPECT_EQ(read<int>(out_)[1], kItems * (kItems - 1) / 2);
}

TEST_F(Races, TheLastGroupMayReadWhatTheOthersWrote) {
  expect_clean(in_kernel(R"(if (l != 0) return;
    out[1 + i / 16] = i;
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    if (atomic_inc(out) == 3) out[5] = out[1] + out[2] + out[3] + out[4];)"));
  EXPECT_EQ(read<int>(out_)[5], 96);
}

TEST_F(Races, AWriteThroughALoadedPointerCounts) {
  expect_clean(with_tile(R"(local int other[16];
    local int* both[] = {tile, other};
    both[l % 2][l] = both[1 - l % 2][l] = l;
    SYNC
    out[i] = tile[15 - l] + other[l ^ 1];)"));
}

TEST_F(Races, EarlierLaunchesAreOrdered) {
  const Kernel shift = kernel(in_kernel("out[(i + n) % 64] += 1;"));
  const Memory values = zeros<int>(kItems);
  for (int distance = 0; distance < 5; ++distance) {
    set_arguments(shift, values, cl_mem{}, distance);
    EXPECT_EQ(launch(shift), "");
  }
  EXPECT_EQ(read<int>(values), std::vector(kItems, 5));
}

}  // namespace
}  // namespace weft::test
