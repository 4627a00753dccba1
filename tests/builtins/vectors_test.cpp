// What is particular to vectors: element-wise overloads, selection, shuffles, loads and stores.
#include "tests/builtins/expressions.h"

namespace weft::test {
namespace {

class VectorTest : public ExpressionTest {
 protected:
  // Each condition holds in every work-item, for each width `#`, where `@` is that many elements of `v`.
  template <class T>
  void expect_true(const std::vector<std::string>& conditions, const std::vector<int>& widths,
                   const std::string& statements = "") {
    Inputs<T> inputs;
    for (int i = 0; i < 19; ++i) inputs.add(T(T(i * 5) / 4), T(random_() % 100), T(i % 3));
    Evaluation job{.statements =
                       "T16 v = x + (T16)(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16);" + statements};
    for (const int width : widths) {
      for (const std::string& condition : conditions) {
        const std::string part = "v.s" + std::string("0123456789abcdef").substr(0, width);
        job.expressions.push_back(replace(replace(condition, "#", std::to_string(width)), "@", part));
      }
    }
    const auto results = evaluate<int>(job, inputs);
    for (size_t e = 0; e < results.size(); ++e) {
      EXPECT_EQ(results[e], std::vector(inputs.size(), 1)) << type_name<T>() << " " << job.expressions[e];
    }
  }

  static std::string replace(std::string text, const std::string& from, const std::string& to) {
    for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at))
      text.replace(at, from.size(), to);
    return text;
  }

  // vloadN from element 1 of `in`, then vstoreN to element 1 of `out`, so that neither is aligned.
  template <class T>
  void expect_loads_and_stores(const std::string& load, const std::string& store, size_t stride_of_three) {
    constexpr std::array<size_t, 5> kWidths = {2, 3, 4, 8, 16};
    constexpr size_t kItems = 5;
    constexpr size_t kRoom = 96;
    const size_t start = stride_of_three == 3 ? 1 : 0;
    std::string source = "kernel void k(global T* out, constant T* in) { size_t i = get_global_id(0);";
    std::vector<T> in(kRoom);
    std::vector<T> expected(kRoom * kWidths.size());
    for (size_t i = 0; i < kRoom; ++i) in[i] = static_cast<T>(i + 1);
    for (size_t w = 0; w < kWidths.size(); ++w) {
      const std::string width = std::to_string(kWidths[w]);
      source += store + width + "(" + load + width + "(i, in + " + std::to_string(start) + "), i, out + " +
                std::to_string((w * kRoom) + start) + ");";
      const size_t stride = kWidths[w] == 3 ? stride_of_three : kWidths[w];
      for (size_t i = 0; i < kItems * stride; ++i) {
        if (i % stride < kWidths[w]) expected[(w * kRoom) + start + i] = in[start + i];
      }
    }
    const Memory out = zeros<T>(expected.size());
    run(kernel("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n" + source + "}", "-DT=" + type_name<T>()),
        {.global = {kItems}}, out, buffer(in));
    EXPECT_TRUE(read<T>(out) == expected) << type_name<T>() << " " << load;
  }
};

TEST_F(VectorTest, AVectorFunctionIsTheScalarOneOnEachElement) {
  expect_true<float>({"all(floor(@ + 0.25f) == convert_float#(convert_int#_rtn(@ + 0.25f)))",
                      "all(ldexp(@, 3) == @ * 8)", "all(fmax(@, y) == (@ > y ? @ : (T#)(y)))",
                      "all(convert_uchar#_sat(@ * -1) == (uchar#)(0))", "exp(@).s1 == exp(v.s1)"},
                     {2, 3, 4, 8, 16});
  expect_true<Half>({"all(sqrt(@ * @) == @ || @ > (half)8)", "all(nextafter(@, (T#)(0)) < @)"}, {3, 8});
  expect_true<int16_t>({"all(abs(-@) == as_ushort#(@))", "all(clamp(@, (T)0, (T)1) == (T)1)",
                        "all(upsample(@, (ushort#)(1)) == convert_int#(@) * 65536 + 1)"},
                       {3, 16});
}

TEST_F(VectorTest, SecondResultsGoToEveryAddressSpace) {
  const std::string source = R"(
      kernel void k(global double3* reals, global int3* integers) {
        size_t i = get_global_id(0);
        local double3 whole[3];
        double3 x = (double3)(1.5, -4.25, 40) * (i + 1), own;
        reals[4 * i] = fract(x, &reals[4 * i + 1]);
        modf(x, &whole[i]);
        sincos(x - x, &own);
        reals[4 * i + 2] = whole[i] + own;
        reals[4 * i + 3] = frexp(x, &integers[i]);
      })";
  for (const char* options : {"-cl-std=CL1.2", "-cl-std=CL3.0"}) {
    const Memory reals = zeros<cl_double3>(12);
    const Memory integers = zeros<cl_int3>(3);
    run(kernel(source, options), {.global = {3}, .local = {3}}, reals, integers);
    const auto got = read<cl_double3>(reals);
    const auto exponents = read<cl_int3>(integers);
    for (size_t item = 0; item < 3; ++item) {
      for (size_t e = 0; e < 3; ++e) {
        const double x = std::array{1.5, -4.25, 40.0}[e] * static_cast<double>(item + 1);
        EXPECT_EQ(got[4 * item].s[e], x - std::floor(x));
        EXPECT_EQ(got[(4 * item) + 1].s[e], std::floor(x));
        EXPECT_EQ(got[(4 * item) + 2].s[e], std::trunc(x) + 1);
        EXPECT_EQ(std::ldexp(got[(4 * item) + 3].s[e], exponents[item].s[e]), x);
      }
    }
  }
}

TEST_F(VectorTest, SelectionReadsTheTopBitOfElementsAndAllOfAScalar) {
  expect_true<int32_t>(
      {"all(select(@, -@, @) == @)", "all(select(@, -@, as_uint#(-@)) == -@)", "select(x, y, v.s0) == y",
       "select(x, y, 0) == x", "!any(@)", "!all(@ == v.s1)", "any(@ == v.s1)", "all(-v.s0)", "!any(x)"},
      {2, 3, 16});
  expect_true<double>({"all(select(@, -@, (long#)(1)) == @)", "all(select(@, -@, @ > 0) == -@)",
                       "all(bitselect(@, -@, (T#)(-0.0)) == -@)"},
                      {4});
}

TEST_F(VectorTest, ShufflesUseOnlyTheLowBitsOfTheMask) {
  expect_true<float>({"all(shuffle(@, mask) == v.s0 + convert_float4(mask % #))",
                      "all(shuffle2(@, @ + #, mask) == v.s0 + convert_float4(mask % (2 * #)))"},
                     {2, 4, 8, 16}, "uint4 mask = (uint4)(0, 1, 5, 255) + (uint)y;");
  expect_true<uint8_t>(
      {"all(shuffle(@, mask) == v.s0 + mask % (T)#)", "all(shuffle2(@, @ + (T)#, mask) == v.s0 + mask % (T)(2 * #))"},
      {2, 16}, "uchar2 mask = (uchar2)(3, 255) + y;");
}

TEST_F(VectorTest, LoadsAndStoresNeedOnlyAnElementsAlignmentAndTouchNothingElse) {
  expect_loads_and_stores<uint8_t>("vload", "vstore", 3);
  expect_loads_and_stores<Half>("vload", "vstore", 3);
  expect_loads_and_stores<float>("vload", "vstore", 3);
  expect_loads_and_stores<int64_t>("vload", "vstore", 3);
  expect_loads_and_stores<Half>("vload_half", "vstore_half", 3);
}

TEST_F(VectorTest, AlignedHalfVectorsOfThreeTakeTheRoomOfFour) {
  expect_loads_and_stores<Half>("vloada_half", "vstorea_half", 4);
}

}  // namespace
}  // namespace weft::test
