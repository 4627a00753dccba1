// Kernels whose vectors do not lie along dimension 0: along another, inside a call, or inside a work-item.

#include "tests/kernels/kernel_test.h"

namespace weft::test {
namespace {

using Arrangements = KernelTest;

TEST_F(Arrangements, Dimension0MayPickTheRow) {
  const Kernel fill = kernel(R"(
    kernel void k(global int* out, int ny, int nz) {
      int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
      out[(x * ny + y) * nz + z] += 10000 * x + 100 * y + z;
    })");
  for (const auto [nx, ny, nz] : {std::array{9, 11, 37}, {5, 67, 1}, {16, 2, 3}}) {
    const Range range{.global = {static_cast<size_t>(nx), static_cast<size_t>(ny), static_cast<size_t>(nz)}};
    EXPECT_EQ(output_of<int>(fill, range, ny, nz),
              table(item_count(range), [&](int i) { return i / nz / ny * 10000 + i / nz % ny * 100 + i % nz; }));
  }
}

TEST_F(Arrangements, IdsAndBarriersHoldWhenAGroupsLanesRunAlongDimension1) {
  const Kernel mirror = kernel(R"(
    kernel void k(global int* out) {
      local int tile[8][12];
      int x = get_local_id(0), y = get_local_id(1);
      tile[x][y] = 100 * get_global_id(0) + get_global_id(1);
      barrier(CLK_LOCAL_MEM_FENCE);
      out[get_global_id(0) * 24 + get_global_id(1)] = tile[7 - x][y];
    })");
  EXPECT_EQ(output_of<int>(mirror, {.global = {16, 24}, .local = {8, 12}}),
            table(16 * size_t{24}, [](int i) { return 100 * (i / 24 ^ 7) + i % 24; }));
}

TEST_F(Arrangements, AWorkItemMayWaitForItsLeftNeighbourWhateverItsAddresses) {
  const Kernel chain = kernel(R"(
    kernel void k(volatile global int* out) {
      int x = get_local_id(0), y = get_local_id(1), before = 0;
      if (x + y > 0) while ((before = out[x > 0 ? (x - 1) * 8 + y : 56 + y - 1]) == 0) {}
      out[x * 8 + y] = before + 1;
    })");
  EXPECT_EQ(output_of<int>(chain, {.global = {8, 8}, .local = {8, 8}}),
            table(64, [](int i) { return i % 8 * 8 + i / 8 + 1; }));
}

TEST_F(Arrangements, TinyGroupsKeepTheirIdsWhenLanesRunAcrossThem) {
  const Kernel ids = kernel(R"(
    kernel void k(global int* out) {
      int row = get_group_id(1) * get_num_groups(0);
      out[(row + get_group_id(0)) * get_local_size(0) + get_local_id(0)] =
          1000 * get_global_id(0) + 10 * get_global_id(1) + get_local_id(0) + get_local_id(1) * 5;
    })");
  for (const int size : {1, 2, 4, 3}) {
    const int length = 101 * size;
    const Range range{
        .global = {static_cast<size_t>(length), 3}, .local = {static_cast<size_t>(size), 1}, .offset = {7, 2}};
    EXPECT_EQ(output_of<int>(ids, range), table(item_count(range), [&](int i) {
                return 1000 * (i % length + 7) + 10 * (i / length + 2) + i % size;
              }));
  }
}

TEST_F(Arrangements, AWalkAlongARowSeesWhatItsLastStepWrote) {
  const Kernel sums = kernel(R"(
    kernel void k(global int* to, global const int* from, int n) {
      int row = get_global_id(0) * (n + 1);
      for (int j = 0; j < n; ++j) to[row + j + 1] = from[row + j] + j;
    })");
  for (const int n : {1, 4, 23}) {
    const size_t count = size_t{40} * (n + 1);
    const Memory values = zeros<int>(count);
    run(sums, {.global = {40}}, values, values, n);
    EXPECT_EQ(read<int>(values), table(count, [&](int i) { return i % (n + 1) * (i % (n + 1) - 1) / 2; }));
  }
}

TEST_F(Arrangements, ACallRunsOnlyForTheWorkItemsThatMakeIt) {
  expect_each(
      "if (lid % 3 != 1) { int more = walk(out + i, lid, 2).y; out[i] += more; } else out[i] = -walk(0, -1, size).x;",
      [](Item item) { return item.lid % 3 == 1 ? -item.size : 2 * (item.lid + 1) + item.lid; }, R"(
    __attribute__((noinline)) int2 walk(global int* place, int count, int by) {
      if (count < 0) return (int2)(by, 0);
      for (int k = 0; k <= count; ++k) *place += by;
      return (int2)(0, count);
    })");
}

TEST_F(Arrangements, ASumInMemorySeesStoresThroughAnotherArgument) {
  const Kernel sum = kernel(R"(
    kernel void k(global int* sums, global int* same, int count) {
      int i = get_global_id(0);
      for (int k = 0; k < count; ++k) sums[i] += 1, same[i] *= 2;
    })");
  const Memory sums = zeros<int>(64);
  run(sum, {.global = {64}}, sums, zeros<int>(64), 3);
  EXPECT_EQ(read<int>(sums), std::vector(64, 3));
  run(sum, {.global = {64}}, sums, sums, 2);
  EXPECT_EQ(read<int>(sums), std::vector(64, 18));
}

TEST_F(Arrangements, ASingleTaskAddsFloatsInOrderEvenIfAPragmaAsksForVectors) {
  const Kernel sum = kernel(R"(
    kernel void k(global float* out, global const float* in, int count) {
      float sum = 0;
      #pragma clang loop vectorize(enable)
      for (int k = 0; k < count; ++k) sum += in[k];
      *out = sum;
    })");
  std::vector<float> values(512, 1);
  values.front() = 0x1p24F;
  EXPECT_EQ(output_of<float>(sum, {.global = {1}}, buffer(values), 512), std::vector{0x1p24F});
}

TEST_F(Arrangements, ASingleTaskMayWrapItsCounterInsideAWiderIndex) {
  const Memory numbers = buffer(table(700, [](int i) { return i; }));
  for (const auto& [index, period] : {std::pair{"base + (k & 7)", 8},
                                      {"base + k % 64", 64},
                                      {"base + (uchar)k", 256},
                                      {"base + small++", 256},
                                      {"(int)base + (int)(k & 31)", 32},
                                      {"(ulong)base + (k & 15)", 16}}) {
    const Kernel repeat = kernel(std::string(R"(
      kernel void k(global int* restrict out, global const int* restrict in, uint base, uint count) {
        uchar small = 0;
        for (uint k = 0; k < count; ++k) out[k] = in[)") +
                                 index + "]; }");
    const Memory out = zeros<int>(600);
    run(repeat, {.global = {1}}, out, numbers, 5U, 600U);
    EXPECT_EQ(read<int>(out), table(600, [length = period](int i) { return 5 + i % length; })) << index;
  }
}

TEST_F(Arrangements, ASingleTaskMayWrapAnIndexInALoopThatIncludesItsBound) {
  const Memory numbers = buffer(table(700, [](int i) { return i; }));
  for (const std::string type : {"uint", "ulong"}) {
    const Kernel sum = kernel(R"(
      kernel void k(global int* out, global const int* in, uint last) {
        int sum = 0;
        for ()" + type + R"( k = 0; k <= last; ++k) sum += in[k & 7];
        out[0] = sum;
      })");
    EXPECT_EQ(output_of<int>(sum, {.global = {1}}, numbers, 600U), std::vector{2100}) << type;
  }
}

TEST_F(Arrangements, ASingleTaskMayReadWhatItHasJustWritten) {
  const Kernel shift = kernel(R"(
    kernel void k(global int* v, int distance, int count) {
      for (int k = 0; k < count; ++k) v[k + distance] = v[k] + 1;
    })");
  for (const int distance : {1, 3, 40}) {
    const Memory values = zeros<int>(200 + distance);
    run(shift, {.global = {1}}, values, distance, 200);
    EXPECT_EQ(read<int>(values), table(200 + distance, [&](int i) { return i / distance; }));
  }
}

}  // namespace
}  // namespace weft::test
