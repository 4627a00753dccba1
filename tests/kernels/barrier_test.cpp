// Barriers in every position, and the memory that work-items share through them.

#include "tests/kernels/kernel_test.h"

namespace weft::test {
namespace {

using Barriers = KernelTest;

// Returns the value of the next work-item of the group.
constexpr const char* kPassRound = R"(
  int pass_round(local int* ring, int value) {
    const int lid = get_local_id(0);
    ring[lid] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    value = ring[(lid + 1) % get_local_size(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    return value;
  })";

TEST_F(Barriers, WorkItemsSeeEachOthersLocalStores) {
  expect_each("local int seen[64]; seen[lid] = i; barrier(CLK_LOCAL_MEM_FENCE); out[i] = seen[size - 1 - lid];",
              [](Item w) { return w.peer(w.size - 1 - w.lid); });
}

TEST_F(Barriers, ATreeReductionSumsEachGroup) {
  expect_each(R"(
      local int sums[64];
      sums[lid] = i;
      for (int span = 32; span > 0; span /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lid < span && lid + span < size) sums[lid] += sums[lid + span];
      }
      barrier(CLK_LOCAL_MEM_FENCE);
      out[i] = sums[0];)",
              [](Item w) { return w.size * w.peer(0) + w.size * (w.size - 1) / 2; });
}

TEST_F(Barriers, EachGroupMayLoopADifferentNumberOfTimes) {
  expect_each(
      R"(
      local int ring[64];
      int value = i;
      for (int n = 0; n < 2 * get_group_id(0); ++n) value = pass_round(ring, value);
      out[i] = value;)",
      [](Item w) { return w.peer(w.lid + 2 * w.group()); }, kPassRound);
}

TEST_F(Barriers, EachSideOfAUniformBranchHasItsOwn) {
  expect_each(
      R"(
      local int ring[64];
      if (i / size == 1) out[i] = pass_round(ring, pass_round(ring, i));
      else out[i] = -pass_round(ring, i);)",
      [](Item w) { return w.group() == 1 ? w.peer(w.lid + 2) : -w.peer(w.lid + 1); }, kPassRound);
}

TEST_F(Barriers, ALoopMayEndOnAValueInLocalMemory) {
  expect_each(R"(
      local int changed;
      int value = lid, rounds = 0;
      while (true) {
        if (lid == 0) changed = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (value > 0) { value /= 2; changed = 1; }
        barrier(CLK_LOCAL_MEM_FENCE);
        if (!changed) break;
        ++rounds;
        barrier(CLK_LOCAL_MEM_FENCE);
      }
      out[i] = rounds;)",
              [](Item w) { return static_cast<int>(std::bit_width(static_cast<unsigned>(w.size - 1))); });
}

TEST_F(Barriers, ADivergentExitThatNobodyTakesIsHarmless) {
  expect_each(
      R"(
      local int ring[64];
      int value = i;
      for (int n = 0; n < 3; ++n) {
        if (value < 0) break;
        value = pass_round(ring, value);
      }
      out[i] = value;)",
      [](Item w) { return w.peer(w.lid + 3); }, kPassRound);
}

TEST_F(Barriers, WorkItemsThatReturnEarlyRetire) {
  expect_each(R"(
      local int ring[64];
      ring[lid] = i;
      for (int n = 0; n < 3; ++n) {
        if (lid % 4 == n) return;
        barrier(CLK_LOCAL_MEM_FENCE);
        out[i] += 1000 + ring[0];
      })",
              [](Item w) { return w.lid % 4 * (1000 + w.peer(0)); });
}

TEST_F(Barriers, PrivateValuesAndArraysSurvive) {
  for (const char* options : {"", "-cl-opt-disable"}) {
    expect_each(
        R"(
        local int ring[64];
        int kept[5];
        for (int n = 0; n < 5; ++n) kept[n] = i * n;
        const float4 halves = (float4)(i, 1, 2, 3) * 0.5f;
        int* chosen = &kept[i % 5];
        const bool odd = i & 1;
        const int next = pass_round(ring, i);
        out[i] = *chosen + kept[next % 5] + (int)(2 * halves.x) + odd;)",
        [](Item w) { return w.i * (w.i % 5 + w.peer(w.lid + 1) % 5 + 1) + w.i % 2; }, kPassRound, options);
  }
}

TEST_F(Barriers, RestrictDoesNotCarryALoadAcrossOne) {
  expect_each(
      "out[i] = overwritten(out + i - lid, lid, size);", [](Item w) { return (w.lid + w.size - 1) % w.size + 100; },
      R"(
      int overwritten(global int* restrict cells, int lid, int size) {
        cells[lid] = -1;
        barrier(CLK_GLOBAL_MEM_FENCE);
        if (size > 1) cells[(lid + 1) % size] = lid + 100;
        barrier(CLK_GLOBAL_MEM_FENCE);
        return size > 1 ? cells[lid] : 100;
      })");
}

TEST_F(Barriers, ARestrictArgumentSeesAnotherWorkItemsStore) {
  const Kernel k = kernel(R"(
    kernel void k(global int* restrict out, local int* restrict cell) {
      const int lid = get_local_id(0);
      if (lid == 0) *cell = 1;
      barrier(CLK_LOCAL_MEM_FENCE);
      const int before = *cell;
      barrier(CLK_LOCAL_MEM_FENCE);
      if (lid == 19) *cell = 20;
      barrier(CLK_LOCAL_MEM_FENCE);
      out[lid] = before + *cell;
    })");
  EXPECT_EQ(output_of<int>(k, {.global = {24}, .local = {24}}, Local{4}), std::vector(24, 21));
}

TEST_F(Barriers, ATileIsTransposedInLocalMemory) {
  const Kernel k = kernel(R"(
    kernel void k(global int* out) {
      local int tile[7][8];
      const int x = get_local_id(0), y = get_local_id(1), i = get_global_id(1) * 14 + get_global_id(0);
      tile[y][x] = i;
      barrier(CLK_LOCAL_MEM_FENCE);
      out[i] = tile[x][y];
    })");
  EXPECT_EQ(output_of<int>(k, {.global = {14, 21}, .local = {7, 7}}), table(14 * 21, [](int i) {
              const int x = i % 14;
              const int y = i / 14;
              return (y - y % 7 + x % 7) * 14 + x - x % 7 + y % 7;
            }));
}

TEST_F(Barriers, LocalArraysAndArgumentsAreApartAndAligned) {
  const Kernel k = kernel(R"(
    kernel void k(global int* out, local char* bytes, local long16* wide) {
      local char own_bytes[5];
      local double4 own_wide[5];
      const int lid = get_local_id(0), other = 4 - lid;
      bytes[lid] = lid; own_bytes[lid] = 10 * lid; wide[lid] = 100 * lid; own_wide[lid] = 1000 * lid;
      barrier(CLK_LOCAL_MEM_FENCE);
      const int misaligned = (size_t)wide % 128 + (size_t)own_wide % 32;
      out[get_global_id(0)] = bytes[other] + own_bytes[other] + wide[other].sf + own_wide[other].w - misaligned;
    })");
  EXPECT_EQ(output_of<int>(k, {.global = {500}, .local = {5}}, Local{5}, Local{5 * sizeof(cl_long16)}),
            table(500, [](int i) { return 1111 * (4 - i % 5); }));
}

TEST_F(Barriers, TheLargestGroupPassesOne) {
  const auto size = info<size_t>(clGetDeviceInfo, device(), CL_DEVICE_MAX_WORK_GROUP_SIZE);
  const Kernel k = kernel(std::string(kPassRound) + R"(
    kernel void k(global int* out, local int* ring) { out[get_global_id(0)] = pass_round(ring, get_local_id(0)); })");
  EXPECT_EQ(output_of<int>(k, {.global = {2 * size}, .local = {size}}, Local{size * sizeof(int)}),
            table(2 * size, [&](int i) { return (i + 1) % static_cast<int>(size); }));
}

TEST_F(Barriers, WhatOneWorkItemAloneHasReadIsItsOwn) {
  expect_each(R"(
      local int cells[64];
      cells[lid] = 1;
      barrier(CLK_LOCAL_MEM_FENCE);
      const int old = lid == 0 ? cells[0] : 7;
      cells[lid] = 5;
      barrier(CLK_LOCAL_MEM_FENCE);
      if (out[i] == 0) out[i] = old;)",
              [](Item w) { return w.lid == 0 ? 1 : 7; });
  const Kernel k = kernel(R"(
    int first_or_7(global int a[static 1], int lid) { return lid == 0 ? a[0] : 7; }
    kernel void k(global int* out, global int* cells, int n) {
      const int lid = get_local_id(0), old = first_or_7(cells, lid);
      cells[lid] = 5;
      barrier(CLK_GLOBAL_MEM_FENCE);
      if (n) out[lid] = old;
    })");
  EXPECT_EQ(output_of<int>(k, {.global = {64}, .local = {64}}, buffer(std::vector(64, 1)), 1),
            table(64, [](int i) { return i == 0 ? 1 : 7; }));
}

}  // namespace
}  // namespace weft::test
