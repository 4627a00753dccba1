// Vector types, doubles, and arithmetic that LLVM leaves undefined and OpenCL does not.

#include <cmath>
#include <limits>

#include "tests/kernels/kernel_test.h"

namespace weft::test {
namespace {

using Vectors = KernelTest;
using Arithmetic = KernelTest;

TEST_F(Vectors, EveryWidthIsLoadedComputedAndStored) {
  for (const int width : {2, 3, 4, 8, 16}) {
    const Kernel k = kernel(R"(
      kernel void k(global float* out, global const float* in) {
        const size_t i = get_global_id(0);
        const T v = LOAD(i, in);
        if (i % 5 != 4) STORE(2 * v + v.s1, i, out);
      })",
                            "-DT=float" + std::to_string(width) + " -DLOAD=vload" + std::to_string(width) +
                                " -DSTORE=vstore" + std::to_string(width));
    const size_t count = 43 * width;
    const Memory out = zeros<float>(count);
    run(k, {.global = {43}}, out, buffer(table(count, [](int n) { return static_cast<float>(n); })));
    EXPECT_EQ(
        read<float>(out),
        table(count, [&](int n) { return n / width % 5 == 4 ? 0.0F : static_cast<float>(2 * n + n - n % width + 1); }))
        << "at width " << width;
  }
}

TEST_F(Vectors, ThreeComponentsTakeTheRoomOfFour) {
  const Kernel k = kernel(R"(
    kernel void k(global int* out, global const short3* in) {
      const short3 v = in[get_global_id(0) * 7 % 50];
      out[get_global_id(0)] = v.x + 1000 * v.z;
    })");
  EXPECT_EQ(output_of<int>(k, {.global = {50}}, buffer(table(200, [](int n) { return static_cast<cl_short>(n); }))),
            table(50, [](int i) { return 4004 * (i * 7 % 50) + 2000; }));
}

TEST_F(Vectors, SwizzlesAreReadAndWrittenUnderADivergentBranch) {
  expect_each(R"(
      int4 v = (int4)(i, 1, 2, 3);
      if (i & 1) v.wx = v.xy; else v.hi = v.lo;
      const int4 larger = v > 2 ? v : 0;
      out[i] = larger.x + 1000 * larger.w + 1000000 * v.z;)",
              [](Item w) {
                const int larger = w.i > 2 ? w.i : 0;
                return w.i % 2 == 1 ? 1000 * larger + 2000000 : larger + 1000000 * w.i;
              });
}

TEST_F(Vectors, ASwizzleBetweenTwoSelectionsSeesWhatTheFirstCleared) {
  const Kernel k = kernel(R"(
    kernel void k(global int4* out, global const int4* in, global const int4* keep) {
      const size_t i = get_global_id(0);
      const int4 kept = keep[i] > 0, cleared = kept ? in[i] : 0;
      out[i] = kept ? cleared.yzwx : 0;
    })");
  // Work-item i keeps the components whose bits are set in i.
  const auto keeps = [](int n) { return (n / 4 >> n % 4) & 1; };
  const Memory out = zeros<int>(64);
  run(k, {.global = {16}}, out, buffer(table(64, [](int n) { return n + 1; })), buffer(table(64, keeps)));
  EXPECT_EQ(read<int>(out), table(64, [&](int n) {
              const int next = n - n % 4 + (n + 1) % 4;
              return keeps(n) * keeps(next) * (next + 1);
            }));
}

TEST_F(Vectors, AreReinterpretedWithAnotherNumberOfComponents) {
  expect_each("out[i] = as_int(as_uchar4(i + 0x300).wzxy) + as_int2((long)i << 32).y;",
              [](Item w) { return (w.i << 16) + (3 << 24) + w.i; });
}

TEST_F(Arithmetic, DoublesKeepAllTheirBits) {
  const Kernel k = kernel(R"(
    kernel void k(global double* out, double tiny) {
      const double x = get_global_id(0) + tiny;
      out[get_global_id(0)] = get_global_id(0) % 3 ? sqrt(x) / 3 : fma(x, x, -1.0);
    })");
  EXPECT_EQ(output_of<double>(k, {.global = {45}}, 0x1p-40), table(45, [](int i) {
              const double x = i + 0x1p-40;
              return i % 3 != 0 ? std::sqrt(x) / 3 : std::fma(x, x, -1.0);
            }));
}

TEST_F(Arithmetic, DenormalsAreKept) {
  const Kernel k =
      kernel("kernel void k(global float* out, float x) { out[get_global_id(0)] = x * get_global_id(0); }");
  constexpr float kLeast = std::numeric_limits<float>::denorm_min();
  EXPECT_EQ(output_of<float>(k, {.global = {20}}, kLeast),
            table(20, [](int i) { return kLeast * static_cast<float>(i); }));
}

TEST_F(Arithmetic, DivisionByZeroOrOfTheLeastByMinusOneDoesNotTrap) {
  const Kernel k = kernel(R"(
    kernel void k(global int* out, global long* ignored, int least) {
      const int i = get_global_id(0), divisor = i % 4 - 1;
      ignored[i] = least / divisor ^ least % divisor ^ ((long)least << 32) / divisor;
      out[i] = divisor > 0 ? least / divisor : 1;
    })");
  EXPECT_EQ(output_of<int>(k, {.global = {37}}, zeros<cl_long>(37), INT32_MIN),
            table(37, [](int i) { return i % 4 > 1 ? INT32_MIN / (i % 4 - 1) : 1; }));
}

TEST_F(Arithmetic, DivisionByAKnownZeroLeavesTheRestOfTheKernel) {
  expect_each("int zero = 0; out[i] = i / zero; if (out[i] % zero > 5) out[i] = 0; out[i] = 4;",
              [](Item) { return 4; });
}

TEST_F(Arithmetic, AnOutOfRangeConversionGivesSomeValue) {
  expect_each("float huge = 1e30f; const int some = huge; if (some & 1) out[i] += 2; if (!(some & 1)) out[i] += 2;",
              [](Item) { return 2; });
}

TEST_F(Arithmetic, ShiftCountsWrap) {
  expect_each("out[i] = (1u << i) ^ (int)(0x8000000000000000UL >> i);",
              [](Item w) { return static_cast<int>((1U << w.i % 32) ^ (uint64_t{1} << 63 >> w.i % 64)); });
}

TEST_F(Arithmetic, OperationsThatTheCpuLacksFindTheirRoutines) {
  expect_each(
      "const half x = i, y = 5; out[i] = as_ushort(fmax(x, y)) == as_ushort(x);",
      [](Item w) { return static_cast<int>(w.i >= 5); }, "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n");
  expect_each(
      "out[i] = __builtin_fmodf(i, 7) + __builtin_powi(2.0, i % 5) + __builtin_lroundf(__builtin_cosf(i / 1e6f));",
      [](Item w) { return w.i % 7 + (1 << w.i % 5) + 1; });
}

TEST_F(Arithmetic, LongLongHas128Bits) {
  expect_each("const unsigned long long x = ULONG_MAX - i; out[i] = x * x % (1000003 + lid);", [](Item w) {
    const uint64_t x = (UINT64_MAX - w.i) % (1000003 + w.lid);
    return static_cast<int>(x * x % (1000003 + w.lid));
  });
  expect_each("const long long x = -(i + 1LL) << 70; out[i] = x / ((lid + 1LL) << 60) + (int)((double)x / 0x1p70);",
              [](Item w) { return -(w.i + 1) * 1024 / (w.lid + 1) - (w.i + 1); });
  expect_each("long long x[2] = {i * 0x1p80f, 7}; x[lid & 1] += 1LL << 80; out[i] = x[0] >> 80;",
              [](Item w) { return w.i + 1 - w.lid % 2; });
}

TEST_F(Arithmetic, LongDoubleHas128Bits) {
  expect_each("const long double x = 1 + i * 0x1p-100L; out[i] = x > 1 ? (x - 1) / 0x1p-100L + (float)x : -1;",
              [](Item w) { return w.i > 0 ? w.i + 1 : -1; });
}

TEST_F(Arithmetic, UniformAndVaryingOperandsGiveTheSameBits) {
  const Kernel k = kernel(R"(
    float formula(float x) { return sin(x) * exp(x) + pow(x, 1.7f) * log(x); }
    kernel void k(global int* out, global const float* copies, float x) {
      const int i = get_global_id(0);
      out[i] = i % 2 ? 0 : as_int(formula(x)) - as_int(formula(copies[i]));
      if (formula(copies[i]) == 0) out[i] = -1;
    })");
  for (const float x : {0.3F, 1.1F, 2.9F, 17.3F}) {
    // Neighbouring lanes hold values that take a math routine's slow path.
    const Memory copies = buffer(table(37, [&](int i) { return i % 2 == 1 ? 1e20F : x; }));
    EXPECT_EQ(output_of<int>(k, {.global = {37}}, copies, x), std::vector(37, 0)) << "for " << x;
  }
}

TEST_F(Arithmetic, PowersOfADenormalAreThoseOfZeroWhereItCountsAsZero) {
  const Kernel k = kernel(R"(
    kernel void k(global float* out, float tiny) {
      const int i = get_global_id(0);
      out[i] = i % 2 == 0 ? rootn(tiny, -2 - i) : pow(tiny, -0.5f * i);
    })",
                          "-cl-denorms-are-zero");
  EXPECT_EQ(output_of<float>(k, {.global = {8}}, 0x1p-128F), std::vector(8, std::numeric_limits<float>::infinity()));
}

}  // namespace
}  // namespace weft::test
