// Atomics whose lanes collide.

#include "tests/kernels/kernel_test.h"

namespace weft::test {
namespace {

using Atomics = KernelTest;

TEST_F(Atomics, EveryWorkItemDrawsADifferentTicket) {
  const Kernel k =
      kernel("kernel void k(global int* out, global int* next) { out[get_global_id(0)] = atomic_inc(next); }");
  std::vector<int> tickets = output_of<int>(k, {.global = {20011}}, zeros<int>(1));
  std::ranges::sort(tickets);
  EXPECT_EQ(tickets, table(20011, [](int i) { return i; }));
}

TEST_F(Atomics, OnlyActiveWorkItemsTakePart) {
  const Kernel k = kernel(R"(
    kernel void k(global int* cells) {
      const int i = get_global_id(0);
      if (i % 10 != 3) return;
      atomic_add(cells, 2); atomic_sub(cells + 1, i); atomic_min(cells + 2, -i); atomic_max(cells + 3, i);
      atomic_or(cells + 4, 1 << i % 10); atomic_and(cells + 5, ~(1 << i % 10)); atomic_xor(cells + 6, 5);
    })");
  const Memory cells = buffer<int>({0, 0, 0, 0, 0, 15, 0});
  run(k, {.global = {1010}}, cells);
  EXPECT_EQ(read<int>(cells), (std::vector{202, -50803, -1003, 1003, 8, 7, 5}));
}

TEST_F(Atomics, ALocalHistogramCountsCollidingLanes) {
  expect_each(R"(
      local int bins[3];
      if (lid == 0) bins[0] = bins[1] = bins[2] = 0;
      barrier(CLK_LOCAL_MEM_FENCE);
      atomic_inc(&bins[lid % 3]);
      barrier(CLK_LOCAL_MEM_FENCE);
      out[i] = bins[lid % 3];)",
              [](Item w) { return (w.size - w.lid % 3 + 2) / 3; });
}

TEST_F(Atomics, ALargeHistogramCountsEveryChunkOfEveryThread) {
  constexpr int kBins = 50'000;
  constexpr int kEach = 40;
  const Kernel k = kernel("kernel void k(global int* bins) { atomic_inc(bins + get_global_id(0) * 7 % 50000); }");
  const Memory bins = zeros<int>(kBins);
  for (int launch = 0; launch < 3; ++launch) run(k, {.global = {size_t{kBins} * kEach}}, bins);
  EXPECT_EQ(read<int>(bins), std::vector(kBins, 3 * kEach));
}

TEST_F(Atomics, ACompareExchangeLoopAddsFloats) {
  const Kernel k = kernel(R"(
    kernel void k(volatile global int* sum) {
      int seen;
      do seen = *sum; while (atomic_cmpxchg(sum, seen, as_int(as_float(seen) + 0.5f)) != seen);
    })");
  const Memory sum = zeros<float>(1);
  run(k, {.global = {3001}}, sum);
  EXPECT_EQ(read<float>(sum), std::vector{1500.5F});
}

}  // namespace
}  // namespace weft::test
