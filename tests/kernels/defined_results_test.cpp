// What C leaves undefined and programs rely on has one result, at every width and whatever is constant.

#include <cmath>
#include <limits>

#include "tests/kernels/kernel_test.h"

namespace weft::test {
namespace {

using DefinedResults = KernelTest;

int wrapped(int64_t value) { return static_cast<int>(value); }

TEST_F(DefinedResults, SignedIntegersWrap) {
  const auto seed = [](Item w) { return wrapped(w.i * int64_t{1103515245} + 12345); };
  expect_each("out[i] = (i * 1103515245 + 12345) & 0x7fffffff;", [&](Item w) { return seed(w) & 0x7fffffff; });
  expect_each("out[i] = (i * 1103515245 + 12345) % 1000;", [&](Item w) { return seed(w) % 1000; });
  expect_each("out[i] = (long)(i * 1103515245 + 12345) >> 32;", [&](Item w) { return seed(w) >> 31; });
  expect_each("out[i] = INT_MAX - 9 + lid < 0;", [](Item w) { return static_cast<int>(w.lid > 9); });
  expect_each("for (int k = INT_MAX - lid; k > 0; ++k) ++out[i];", [](Item w) { return w.lid + 1; });
}

TEST_F(DefinedResults, AnIndexKeepsTheMaskOfAProductThatOverflowed) {
  const Kernel k = kernel(R"(
    kernel void k(global int* out, global const int* table, int factor) {
      const int i = get_global_id(0);
      out[i] = table[((i * factor + 12345) & 0x7fffffff) >> 24];
    })");
  EXPECT_EQ(output_of<int>(k, {.global = {999}}, buffer(table(128, [](int i) { return i; })), 1103515245),
            table(999, [](int i) { return (wrapped(i * int64_t{1103515245} + 12345) & 0x7fffffff) >> 24; }));
}

TEST_F(DefinedResults, AnIndexMayWrapOnItsWay) {
  expect_each("const int far = i + INT_MAX - size, back = INT_MAX - size; out[far - back] = far;",
              [](Item w) { return wrapped(int64_t{w.i} + INT32_MAX - w.size); });
  expect_each(R"(
      int at = INT_MIN + i;
      for (int k = 0; k < size; ++k) {
        at += INT_MIN;
        if (at >= 0) out[at] += 1;
      })",
              [](Item w) { return (w.size + 1) / 2; });
}

TEST_F(DefinedResults, AnIndexMayLeaveItsBufferBetweenAccessesAndWrapBack) {
  const Kernel k = kernel(R"(
    kernel void k(global uchar* out, int step, int n) {
      for (int k = 0, at = get_global_id(0); k < n; ++k, at += step) {
        if (at >= 0 && at < n) ++out[at];
      }
    })");
  EXPECT_EQ(output_of<cl_uchar>(k, {.global = {64}}, 1 << 30, 64), std::vector<cl_uchar>(64, 16));
}

TEST_F(DefinedResults, APointerBeforeItsArrayIsLess) {
  for (const char* array : {"int a[70];", "local int all[64][70]; local int* a = all[lid];"}) {
    expect_each(std::string(array) + R"(
      for (int k = 0; k <= size; ++k) {
        const int v = (k * 7 + lid) % (size + 1) - k;
        __auto_type p = a + k - 1;
        for (; p >= a && *p > v; --p) p[1] = *p;
        p[1] = v;
      }
      for (int k = 0; k < size; ++k) out[i] += a[k] <= a[k + 1];
      out[i] += 100 * (a + (get_local_id(0) - 1) < a);)",
                [](Item w) { return w.size + (w.lid == 0 ? 100 : 0); });
  }
}

TEST_F(DefinedResults, AnElementsIndexCountsRound) {
  expect_each("const int4 v = (int4)(1, 2, 3, 4) + i; out[i] = v[lid];", [](Item w) { return w.i + 1 + w.lid % 4; });
}

TEST_F(DefinedResults, NoElementOfAVectorIsLeftToChance) {
  expect_each("const int2 v = (int2)(lid, (int)3e9f) + (int2)(1, i); out[i] = v[lid % 2];",
              [](Item w) { return w.lid % 2 == 0 ? w.lid + 1 : w.i; });
  const Kernel k =
      kernel("kernel void k(global int3* out) { out[get_global_id(0)] = (int3)(1, get_global_id(0), 5); }");
  const Memory out = buffer(std::vector(4 * 19, -1));
  run(k, {.global = {19}}, out);
  EXPECT_EQ(read<int>(out), table(4 * 19, [](int i) { return std::array{1, i / 4, 5, 0}.at(i % 4); }));
}

// Each has an instruction that does nearly the same. `out` is zero, which the compiler cannot know.
TEST_F(DefinedResults, ZerosNansAndOverflowsAreThoseOfTheSource) {
  expect_each(
      R"(
      const int zero = out[i];
      const float one = zero + 1, negative_zero = as_float(zero | INT_MIN), signalling = as_float(zero | 0x7fa00001);
      const half signalling_half = as_half((short)(zero | 0x7d01));
      out[i] = (as_int(-fma(one, one, as_float(zero | 0xbf800000))) != INT_MIN) |
               (as_int(negative_zero < 0 ? negative_zero : 0) != 0) << 1 |
               (as_int(signalling < 1 ? signalling : 1) != as_int(1.0f)) << 2 |
               (as_int(fmax(signalling, 2)) != as_int(2.0f)) << 3 |
               (convert_uchar_sat(signalling) != 0) << 4 |
               (as_short((half)(zero + 100000) / 16) != 0x7c00) << 5 |
               (as_ushort(copysign(signalling_half, (half)-one)) != 0xfd01) << 6 |
               (__builtin_powil(one + 1, zero + 3) != 8) << 7;)",
      [](Item) { return 0; }, "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n");
}

TEST_F(DefinedResults, ABoolIsItsLowestBit) {
  expect_each("out[i] = lid; out[i] = *(volatile global bool*)(out + i) ? 10 : 20;",
              [](Item w) { return w.lid % 2 == 1 ? 10 : 20; });
}

// A signed conversion of 32 or 64 bits gives the least integer for what does not fit.
template <class Signed>
Signed truncated(double x) {
  constexpr Signed kLeast = std::numeric_limits<Signed>::min();
  return std::abs(x) < -static_cast<double>(kLeast) ? static_cast<Signed>(x) : kLeast;
}

template <class T>
T converted(double x) {
  using Signed = std::conditional_t<sizeof(T) == 8, int64_t, int32_t>;
  const double half = -static_cast<double>(std::numeric_limits<Signed>::min());
  if (std::is_signed_v<T> || sizeof(T) < 4 || x < half) return static_cast<T>(truncated<Signed>(x));
  return static_cast<T>(truncated<Signed>(x - half)) ^ static_cast<T>(std::numeric_limits<Signed>::min());
}

class Conversions : public KernelTest {
 protected:
  template <class T>
  void expect_one_rule(const std::string& to, const std::string& from) const {
    const std::vector<float> inputs = {0.5F, -1.5F, 300, -300, 70000, 3e9F, -3e9F, 5e9F, 1e19F, 2e19F, -2e19F, 1e30F};
    const Kernel k = kernel(R"(
      #define PASTE(a, b) a##b
      #define CONVERT(T) PASTE(convert_, T)
      kernel void k(global TO* out, global const float* in, int known) {
        const int i = get_global_id(0);
        const FROM x = in[i / 4];
        out[i] = i % 4 == 0 ? (TO)x : i % 4 == 1 ? CONVERT(TO)(x) : i % 4 == 2 ? (TO)(known * (FROM)1e30f)
                                                                               : CONVERT(TO)((FROM)-300);
      })",
                            "-DTO=" + to + " -DFROM=" + from);
    const auto expected = [&](int i) { return converted<T>(i % 4 < 2 ? inputs[i / 4] : i % 4 == 2 ? 2e30 : -300); };
    EXPECT_EQ(output_of<T>(k, {.global = {4 * inputs.size()}}, buffer(inputs), 2), table(4 * inputs.size(), expected))
        << from << " to " << to;
  }
};

TEST_F(Conversions, ANumberOutOfRangeGivesOneResult) {
  for (const char* from : {"float", "double"}) {
    expect_one_rule<cl_uchar>("uchar", from);
    expect_one_rule<cl_short>("short", from);
    expect_one_rule<cl_int>("int", from);
    expect_one_rule<cl_uint>("uint", from);
    expect_one_rule<cl_long>("long", from);
    expect_one_rule<cl_ulong>("ulong", from);
  }
}

class ElementStores : public KernelTest {
 protected:
  // `body` is to set the i-th int of `v` to i + 1.
  void expect_all_written(const std::string& type, const std::string& body, int used = 4) const {
    const Kernel k = kernel("kernel void k(global " + type + "* v) { const int i = get_global_id(0); " + body + "}");
    EXPECT_EQ(output_of<int>(k, {.global = {4000}}), table(4000, [&](int i) { return i % 4 < used ? i + 1 : 0; }))
        << body;
  }
};

TEST_F(ElementStores, NeighboursWriteTheElementsOfOneVector) {
  expect_all_written("int4", "v[i / 4][i % 4] = i + 1;");
  expect_all_written("int4 volatile", "v[i / 4][i % 4] = i + 1;");
  expect_all_written("int16", "for (int k = 0; k <= i; ++k) v[i / 16][i % 16]++;");
  expect_all_written("int3", "if (i % 4 < 3) v[i / 4][i % 4] += i + 1;", 3);
  expect_all_written("int2", "if (i % 2) v[i / 2].y = i + 1; else v[i / 2].x += i + 1;");
  expect_all_written(
      "int4", "if (i % 4 == 0) v[i / 4].zx = i + (int2)(3, 1); if (i % 4 == 1) v[i / 4].odd += i + (int2)(1, 3);");
  expect_all_written(
      "int8", "if (i % 8 == 0) v[i / 8].lo = i + (int4)(1, 2, 3, 4); else if (i % 8 > 3) v[i / 8][i % 8] = i + 1;");
}

TEST_F(ElementStores, AnElementThatWasReadIsKeptAcrossABarrier) {
  expect_each(R"(
      local int16 v;
      if (lid < 16) v[lid] = i;
      barrier(CLK_LOCAL_MEM_FENCE);
      if (lid >= 16) return;
      const int own = v[lid];
      v[lid] = 0;
      barrier(CLK_LOCAL_MEM_FENCE);
      if (out[i] == 0) out[i] = own;)",
              [](Item w) { return w.lid < 16 ? w.i : 0; });
}

TEST_F(ElementStores, AnElementThatWasReadIsKeptHoweverItIsThenWritten) {
  for (const char* write : {"atomic_inc((global int*)v + i);", "same[i] = 0;", "clear((global int*)v + i);"}) {
    const Kernel k = kernel(std::string(R"(
      __attribute__((noinline)) void clear(global int* cell) { *cell = 0; }
      kernel void k(global int* out, global int16* v, global int* same, int n) {
        const int i = get_local_id(0), own = (*v)[i];
        )") + write + "barrier(CLK_GLOBAL_MEM_FENCE); if (n) out[i] = own; }");
    const std::vector<int> values = table(16, [](int i) { return i + 1; });
    const Memory v = buffer(values);
    EXPECT_EQ(output_of<int>(k, {.global = {16}, .local = {16}}, v, v, 1), values) << write;
  }
}

TEST_F(ElementStores, NeighbouringElementsKeepTheirOrderWithOtherAccesses) {
  const Kernel k = kernel(R"(
    kernel void k(global int4* v, global int* same) {
      const int i = get_global_id(0);
      v[i].x = 1; v[i].y = same[4 * i] + 1;
      v[i].z += 3; same[4 * i + 3] = 4; v[i].w += 5;
      v[i].x += 10; v[i].y += 10; v[i].x *= 2;
    })");
  const Memory v = zeros<int>(4 * 99);
  run(k, {.global = {99}}, v, v);
  EXPECT_EQ(read<int>(v), table(4 * 99, [](int i) { return std::array{22, 12, 3, 9}.at(i % 4); }));
  expect_all_written("int8",
                     "if (i % 8 == 0) { v[i / 8].s0 = i + 1; v[i / 8].s2 = i + 3; v[i / 8].s3 = i + 4; }"
                     "else if (i % 8 == 1 || i % 8 > 3) v[i / 8][i % 8] = i + 1;");
}

TEST_F(ElementStores, ElementsThatTradePlacesAreAllWritten) {
  expect_all_written("int4",
                     "if (i % 4 == 0) { global int4* p = v + i / 4; *p = i + (int4)(1, 3, 2, 4); *p = (*p).xzyw; }");
}

}  // namespace
}  // namespace weft::test
