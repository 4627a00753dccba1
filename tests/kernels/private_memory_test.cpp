// Arrays and structs of which each work-item has its own.

#include "tests/kernels/kernel_test.h"

namespace weft::test {
namespace {

using PrivateMemory = KernelTest;

TEST_F(PrivateMemory, EachWorkItemSortsItsOwnArray) {
  expect_each(R"(
      int digits[6];
      for (int n = 0; n < 6; ++n) {
        const int digit = (i + 3) * (n + 7) * (n + 1) % 10;
        int at = n;
        for (; at > 0 && digits[at - 1] > digit; --at) digits[at] = digits[at - 1];
        digits[at] = digit;
      }
      for (int n = 0; n < 6; ++n) out[i] = 10 * out[i] + digits[n];)",
              [](Item w) {
                auto digits = table(6, [&](int n) { return (w.i + 3) * (n + 7) * (n + 1) % 10; });
                std::ranges::sort(digits);
                return std::accumulate(digits.begin(), digits.end(), 0,
                                       [](int sum, int digit) { return 10 * sum + digit; });
              });
}

TEST_F(PrivateMemory, AnArrayIsReadThroughAnotherType) {
  expect_each("uint words[2] = {i, 0x04030201}; out[i] = ((uchar*)words)[i % 8];",
              [](Item w) { return std::array{w.i, 0, 0, 0, 1, 2, 3, 4}[w.i % 8]; });
}

TEST_F(PrivateMemory, APointerChoosesBetweenTwoArrays) {
  expect_each(
      "int a[3] = {1, 2, 3}, b[3] = {0}; add(i & 1 ? a : b, i); out[i] = 1000 * a[i % 3] + b[i % 3];",
      [](Item w) { return 1000 * (w.i % 3 + 1) + (w.i % 2 == 1 ? 1000 * w.i : w.i); },
      "__attribute__((noinline)) void add(int* values, int n) { values[n % 3] += n; }");
}

TEST_F(PrivateMemory, StructsArePassedAndReturnedByValue) {
  expect_each(
      "Parcel a = {1, {i, 2 * i}, 0.5}, b = i % 3 ? swapped(a) : a; out[i] = a.pair[0] + b.tag * b.pair[0];",
      [](Item w) { return w.i % 3 == 0 ? 2 * w.i : 7 * w.i; }, R"(
      typedef struct { char tag; int pair[2]; double weight; } Parcel;
      __attribute__((noinline)) Parcel swapped(Parcel p) {
        const int first = p.pair[0];
        p.pair[0] = p.pair[1];
        p.pair[1] = first;
        p.tag += 4 * p.weight;
        return p;
      })");
}

TEST_F(PrivateMemory, AnAlignmentAttributeHoldsForEveryWorkItem) {
  expect_each(
      "char bytes[3] __attribute__((aligned(128))); char* volatile seen = bytes; out[i] = 1 + (size_t)seen % 128;",
      [](Item) { return 1; });
}

TEST_F(PrivateMemory, AMegabyteForEachWorkItemSurvivesABarrier) {
  expect_each(R"(
      int large[1 << 18];
      for (int n = lid % 7; n < 1 << 18; n += 4099) large[n] = n + i;
      barrier(CLK_LOCAL_MEM_FENCE);
      out[i] = large[lid % 7 + 4099 * (i % 60)];)",
              [](Item w) { return w.lid % 7 + 4099 * (w.i % 60) + w.i; });
}

}  // namespace
}  // namespace weft::test
