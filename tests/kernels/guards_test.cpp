// Guards on the local id that look as if they turned away the rest of a row.

#include "tests/kernels/kernel_test.h"

namespace weft::test {
namespace {

using Guards = KernelTest;

TEST_F(Guards, ABoundMayBeTheWorkItemsOwn) {
  expect_each(R"(
      out[i] = lid % 5 * 16;
      barrier(CLK_GLOBAL_MEM_FENCE);
      const int own = out[i];
      barrier(CLK_GLOBAL_MEM_FENCE);
      if (lid < own) out[i] = -1;)",
              [](Item w) { return w.lid < w.lid % 5 * 16 ? -1 : w.lid % 5 * 16; });
}

TEST_F(Guards, ABoundMayComeFromAPrivateArray) {
  expect_each(R"(
      int bounds[70];
      for (int k = 0; k < size + 2; ++k) bounds[k] = lid / 8 * 8 + k;
      barrier(CLK_GLOBAL_MEM_FENCE);
      if (lid == bounds[size / 32]) out[i] = 1;)",
              [](Item w) { return static_cast<int>(w.lid % 8 == w.size / 32); });
}

// Whatever the order, a work-item's own increment is among those that it sees.
TEST_F(Guards, ABoundMayComeFromAnAtomicLoad) {
  const Kernel k = kernel(R"(
    kernel void k(global int* out, global int* bounds, global atomic_int* count) {
      const int lid = get_local_id(0);
      atomic_fetch_add(count, 1);
      const int seen = atomic_load(count), bound = seen < 64 ? 0 : 64;
      bounds[lid] = bound;
      barrier(CLK_GLOBAL_MEM_FENCE);
      if (lid < bound) out[lid] = bound;
    })",
                          "-cl-std=CL3.0");
  const Memory bounds = zeros<int>(64);
  const std::vector<int> out = output_of<int>(k, {.global = {64}, .local = {64}}, bounds, zeros<int>(1));
  EXPECT_EQ(out, read<int>(bounds));
  EXPECT_GT(std::ranges::count(out, 64), 0);
}

TEST_F(Guards, WhatIsComparedMayFallOrWrapAlongTheRow) {
  expect_each("if (40 - lid < size / 2) out[i] = 1;", [](Item w) { return static_cast<int>(40 - w.lid < w.size / 2); });
  expect_each("if ((uint)(lid - 20) < size) out[i] = 1;", [](Item w) { return static_cast<int>(w.lid >= 20); });
  expect_each("if (lid * 0x8000000 < size) out[i] = 1;",
              [](Item w) { return static_cast<int>(w.lid % 32 == 0 || w.lid % 32 >= 16); });
}

TEST_F(Guards, ThoseTurnedAwayMayHaveWorkOfTheirOwn) {
  expect_each("if (lid < size / 4) out[i] = 1; else if (lid % 3 == 0) atomic_add(out + i, 2);",
              [](Item w) { return w.lid < w.size / 4 ? 1 : 2 * static_cast<int>(w.lid % 3 == 0); });
}

TEST_F(Guards, IdsMayWrapBetweenTheEndsOfAVector) {
  const auto wrapped = [](Item w) { return static_cast<int32_t>(0x7fffffedU + w.i); };
  expect_each("if (i + 0x7fffffed < size) out[i] = 1;", [&](Item w) { return static_cast<int>(wrapped(w) < w.size); });
  expect_each("if ((long)(i + 0x7fffffed) > size) out[i] = 1;",
              [&](Item w) { return static_cast<int>(wrapped(w) > w.size); });
  expect_each("if ((uchar)(i * 3 + 200) <= size * 3) out[i] = 1;",
              [](Item w) { return static_cast<int>((w.i * 3 + 200) % 256 <= w.size * 3); });
  expect_each("if (size - 2 * i != 6 && (ulong)(uint)(i - 5) < 0xfffffffeUL + size % 2) out[i] = 1;", [](Item w) {
    return static_cast<int>(w.size - 2 * w.i != 6 && static_cast<uint32_t>(w.i - 5) < 0xfffffffeUL + w.size % 2);
  });
}

TEST_F(Guards, ARangeOfTwoDimensionsMayBeFarLargerThanItsGuard) {
  constexpr int kSide = 200;
  const Kernel k = kernel(R"(
    kernel void k(global int* out, int n, int m) {
      const int x = get_global_id(0), y = get_global_id(1);
      if (x < n && y < m) out[y * 200 + x] = 1;
    }
  )");
  for (const auto [n, m] : {std::pair(37, 150), {200, 1}, {0, 200}, {1000, 1000}}) {
    EXPECT_EQ(output_of<int>(k, {.global = {kSide, kSide}}, n, m),
              table(kSide * kSide, [n = n, m = m](int i) { return static_cast<int>(i % kSide < n && i / kSide < m); }));
  }
}

}  // namespace
}  // namespace weft::test
