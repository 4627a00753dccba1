// Results must not depend on which variant of a kernel runs, nor on when the runtime changes from one to the next.

#include "tests/kernels/kernel_test.h"

namespace weft::test {
namespace {

using Variants = KernelTest;

TEST_F(Variants, AHotKernelStaysRightWhenItsArgumentsSizesAndBuffersChange) {
  const Kernel add = kernel(R"(
    kernel void k(global uint* out, global const uint* in, uint step) {
      size_t i = get_global_id(0);
      out[i] += step;
      out[i] += in[i];
    })");
  constexpr size_t kCount = 1 << 18;
  const Memory sums = zeros<cl_uint>(kCount);
  const Memory ones = buffer(std::vector<cl_uint>(kCount, 1));
  std::vector<cl_uint> expected(kCount);
  const auto repeat = [&](cl_uint times, size_t count, cl_uint step) {
    for (cl_uint time = 0; time < times; ++time) run(add, {.global = {count}}, sums, ones, step);
    for (size_t i = 0; i < count; ++i) expected[i] += times * (step + 1);
  };
  repeat(1000, kCount, 3);
  repeat(1000, kCount, 5);
  repeat(1000, kCount - 3, 5);
  run(add, {.global = {kCount}}, sums, sums, cl_uint{5});
  for (cl_uint& sum : expected) sum = 2 * (sum + 5);
  EXPECT_EQ(read<cl_uint>(sums), expected);
}

TEST_F(Variants, EachWorkItemRunsOnceWhenCodeIsReplacedWithinALaunch) {
  const Kernel mix = kernel(R"(
    kernel void k(global uint* values, uint rounds) {
      uint x = values[get_global_id(0)];
      for (uint round = 0; round < rounds; ++round) {
        #pragma unroll
        for (uint i = 0; i < 100; ++i) x = (x ^ x >> 3) + i;
      }
      values[get_global_id(0)] = x;
    })");
  constexpr cl_uint kRounds = 1000;
  constexpr size_t kDistinct = 7;
  std::vector<cl_uint> results(kDistinct);
  std::iota(results.begin(), results.end(), 0);
  for (cl_uint& x : results) {
    for (cl_uint step = 0; step < 100 * kRounds; ++step) x = (x ^ x >> 3) + step % 100;
  }
  std::vector<cl_uint> inputs;
  std::vector<cl_uint> expected;
  for (cl_uint i = 0; i < 4099; ++i) {
    inputs.push_back(i % kDistinct);
    expected.push_back(results[i % kDistinct]);
  }
  const Memory values = buffer(inputs);
  run(mix, {.global = {inputs.size()}}, values, kRounds);
  EXPECT_EQ(read<cl_uint>(values), expected);
}

TEST_F(Variants, AGuardThatOneSubGroupFailsDoesNotEndTheRow) {
  const Kernel k = kernel(R"(
    kernel __attribute__((intel_reqd_sub_group_size(8))) void k(global int* out) {
      int l = get_local_id(0), bound = sub_group_reduce_min(l) * 2;
      barrier(CLK_LOCAL_MEM_FENCE);
      if (l < bound) out[l] = 1;
    })",
                          "-cl-std=CL3.0");
  EXPECT_EQ(output_of<int>(k, {.global = {32}, .local = {32}}), table(32, [](int l) { return l >= 8 ? 1 : 0; }));
}

TEST_F(Variants, RowsThatRunTogetherLoseNoLocalAtomic) {
  const Kernel k = kernel(R"(
    kernel void k(global int* out, global const int* weights, int n) {
      local int columns[16];
      int x = get_local_id(0), y = get_local_id(1), sum = 0;
      if (y == 0) columns[x] = 0;
      barrier(CLK_LOCAL_MEM_FENCE);
      for (int i = 0; i < n; ++i) sum += weights[i];
      atomic_add(&columns[x], sum);
      barrier(CLK_LOCAL_MEM_FENCE);
      out[16 * y + x] = columns[x];
    })");
  const Memory weights = buffer(std::vector(500, 2));
  EXPECT_EQ(output_of<int>(k, {.global = {16, 6}, .local = {16, 6}}, weights, 500), std::vector(96, 6000));
}

TEST_F(Variants, RowsThatRunTogetherDoNotUndoEachOthersLocalStores) {
  const Kernel k = kernel(R"(
    kernel void k(global int* out, global const int* weights, int n) {
      local int tile[16][6];
      int x = get_local_id(0), y = get_local_id(1), sum = 0;
      for (int i = 0; i < n; ++i) sum += weights[i];
      tile[x][y] = 0;
      barrier(CLK_LOCAL_MEM_FENCE);
      for (int i = 0; i < n; ++i) sum += weights[i];
      local int* pairs = &tile[0][0];
      pairs[y / 2 * 32 + 2 * x + y % 2] = sum;
      barrier(CLK_LOCAL_MEM_FENCE);
      out[16 * y + x] = tile[x][y];
    })");
  const Memory weights = buffer(std::vector(500, 2));
  EXPECT_EQ(output_of<int>(k, {.global = {16, 6}, .local = {16, 6}}, weights, 500), std::vector(96, 2000));
}

TEST_F(Variants, HostMemoryNeedsOnlyTheAlignmentOfAnElement) {
  std::vector<float> host(1 + 8 * 5, 1.5F);
  cl_int code = CL_SUCCESS;
  const Memory odd(clCreateBuffer(context(), CL_MEM_USE_HOST_PTR, 8 * 5 * sizeof(float), host.data() + 1, &code));
  ASSERT_EQ(code, CL_SUCCESS);
  run(kernel("kernel void k(global float8* a) { a[1 + get_global_id(0)] += a[0]; }"), {.global = {4}}, odd);
  std::vector<float> expected(8 * 5, 3.0F);
  std::fill_n(expected.begin(), 8, 1.5F);
  EXPECT_EQ(read<float>(odd), expected);
}

}  // namespace
}  // namespace weft::test
