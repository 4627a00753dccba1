// What a kernel sees of its launch: ids, sizes, offsets and arguments.

#include "tests/kernels/kernel_test.h"

namespace weft::test {
namespace {

using Ranges = KernelTest;
using Arguments = KernelTest;

TEST_F(Ranges, EveryWorkItemRunsOnceWithItsOwnIds) {
  const Kernel k = kernel(R"(
    kernel void k(global int* out) {
      size_t i = 0;
      int code = 0;
      for (int d = 2; d >= 0; --d) {
        i = i * get_global_size(d) + get_global_id(d) - get_global_offset(d);
        code = (code * 4 + get_group_id(d)) * 100 + get_local_id(d);
      }
      out[i] += code + 1;
    })");
  const std::vector<std::vector<size_t>> shapes = {{1, 1, 1},  {1, 64, 1}, {4, 4, 1},  {3, 5, 7},
                                                   {17, 2, 1}, {1, 1, 9},  {67, 1, 2}, {16, 16, 1}};
  for (const std::vector<size_t>& local : shapes) {
    const Range range = {{2 * local[0], 3 * local[1], 2 * local[2]}, local, {5, 0, 1000}};
    EXPECT_EQ(output_of<int>(k, range), table(item_count(range),
                                              [&](size_t i) {
                                                size_t code = 0;
                                                for (size_t d = 0, weight = 1; d < 3;
                                                     i /= range.global[d++], weight *= 400) {
                                                  const size_t id = i % range.global[d];
                                                  code += weight * (id / local[d] * 100 + id % local[d]);
                                                }
                                                return static_cast<int>(code + 1);
                                              }))
        << "at local size " << ::testing::PrintToString(local);
  }
}

TEST_F(Ranges, APrimeGlobalSizeNeedsNoLocalSize) {
  const Kernel k = kernel("kernel void k(global int* out) { out[get_global_id(0)] += get_global_id(0) + 1; }");
  for (const size_t count : {1, 2, 31, 10007}) {
    EXPECT_EQ(output_of<int>(k, {.global = {count}}), table(count, [](int i) { return i + 1; }));
  }
}

TEST_F(Ranges, DimensionsPastTheLastHaveSizeOneAndIdZero) {
  expect_each(R"(
      const uint d = 1 + i % 5;
      out[i] = 1000 * get_work_dim() + 100 * (get_global_size(d) + get_local_size(d) + get_num_groups(d)) +
               get_global_id(d) + get_local_id(d) + get_group_id(d) + get_global_offset(d);)",
              [](Item) { return 1300; });
}

TEST_F(Ranges, IdsCrossTheEndsOfIntAndUint) {
  const Kernel k = kernel(R"(
    kernel void k(global long* out, int which) {
      const size_t id = get_global_id(0);
      const int narrow = id;
      out[id - get_global_offset(0)] = which == 0 ? (long)id : which == 1 ? (long)narrow : (long)(uint)id;
    })");
  for (const size_t edge : {size_t{1} << 31, size_t{1} << 32, size_t{1} << 40}) {
    const size_t offset = edge - 21;
    const Range range = {{96}, {48}, {offset}};
    EXPECT_EQ(output_of<size_t>(k, range, 0), table(96, [&](int i) { return offset + i; }));
    EXPECT_EQ(output_of<int64_t>(k, range, 1), table(96, [&](int i) { return int64_t{static_cast<int>(offset + i)}; }));
    EXPECT_EQ(output_of<size_t>(k, range, 2), table(96, [&](int i) { return (offset + i) % (size_t{1} << 32); }));
  }
}

TEST_F(Ranges, AnIndexThatWrapsBetweenLanesIsNotTakenForContiguous) {
  const Kernel k = kernel(R"(
    kernel void k(global int* out, global const int* in, uint start) {
      const uint id = get_global_id(0);
      out[id - start] = in[(uchar)id] + (id < 100 ? 1000 * in[id] : 0);
    })");
  const Memory in = buffer(table(256, [](int n) { return n; }));
  constexpr cl_uint kStart = UINT32_MAX - 10;
  EXPECT_EQ(output_of<int>(k, {{64}, {32}, {kStart}}, in, kStart),
            table(64, [](int i) { return i < 11 ? 245 + i : 1001 * (i - 11); }));
}

TEST_F(Arguments, ScalarsOfEverySizeArrive) {
  const Kernel k = kernel(R"(
    kernel void k(global double* out, char a, double b, ushort c, long d, uchar e, float f, short g, uint h) {
      const double all[] = {a, b, c, d, e, f, g, h};
      out[get_global_id(0)] = all[get_global_id(0)];
    })");
  EXPECT_EQ(output_of<double>(k, {.global = {8}}, cl_char{-3}, 0.1, cl_ushort{65000}, -(cl_long{1} << 40),
                              cl_uchar{200}, 2.5F, cl_short{-300}, cl_uint{4000000000}),
            (std::vector<double>{-3, 0.1, 65000, -0x1p40, 200, 2.5, -300, 4e9}));
}

TEST_F(Arguments, VectorsArriveByValue) {
  const Kernel k = kernel(R"(
    kernel void k(global int* out, char3 a, float3 b, uchar2 c, double16 d) {
      const int all[] = {a.z, b.x, b.z, c.y, d.s0, d.sf};
      out[get_global_id(0)] = all[get_global_id(0)];
    })");
  cl_double16 wide = {{8}};
  wide.s[15] = 9;
  EXPECT_EQ(output_of<int>(k, {.global = {6}}, cl_char3{{1, 2, -3}}, cl_float3{{4, 5, 6}}, cl_uchar2{{0, 7}}, wide),
            (std::vector{-3, 4, 6, 7, 8, 9}));
}

TEST_F(Arguments, EachWorkItemChangesItsOwnCopyOfAStruct) {
  struct Settings {
    cl_char tag;
    cl_float3 direction;
    std::array<cl_int, 3> counts;
  };
  const Kernel k = kernel(R"(
    typedef struct { char tag; float3 direction; int counts[3]; } Settings;
    kernel void k(global int* out, Settings s) {
      const int i = get_global_id(0);
      s.counts[i % 3] += i;
      barrier(CLK_LOCAL_MEM_FENCE);
      out[i] = s.tag + s.direction.z + s.counts[0] + s.counts[1] + s.counts[2];
    })");
  EXPECT_EQ(output_of<int>(k, {{42}, {21}}, Settings{1, {{0, 0, 20}}, {100, 200, 300}}),
            table(42, [](int i) { return 621 + i; }));
}

TEST_F(Arguments, ConstantBuffersAndTablesAreRead) {
  const Kernel k = kernel(R"(
    constant short primes[] = {2, 3, 5, 7};
    kernel void k(global int* out, constant int* scales) {
      const int i = get_global_id(0);
      out[i] = primes[i % 4] * scales[i % 2];
    })");
  EXPECT_EQ(output_of<int>(k, {.global = {19}}, buffer<int>({1, -10})),
            table(19, [](int i) { return std::array{2, -30, 5, -70}[i % 4]; }));
}

TEST_F(Arguments, OneBufferMayBePassedTwice) {
  const Kernel k = kernel(R"(
    kernel void k(global int* a, global const int* b) {
      const int i = get_global_id(0);
      for (int n = 0; n < 4; ++n) a[i] += b[i];
    })");
  const Memory both = buffer(table(50, [](int i) { return i; }));
  run(k, {.global = {50}}, both, both);
  EXPECT_EQ(read<int>(both), table(50, [](int i) { return 16 * i; }));
}

TEST_F(Arguments, AKernelCallsAnother) {
  const Program both = build(R"(
    kernel void fill(global int* out, int2 pair) { out[get_global_id(0)] += pair.x * pair.y; }
    kernel void twice(global int* out) { fill(out, (int2)(2, 3)); fill(out, (int2)(get_global_id(0), 10)); })");
  EXPECT_EQ(output_of<int>(kernel(both, "twice"), {.global = {21}}), table(21, [](int i) { return 6 + 10 * i; }));
}

}  // namespace
}  // namespace weft::test
