// The integer functions against 128-bit arithmetic.
#include <functional>

#include "tests/builtins/expressions.h"

namespace weft::test {
namespace {

using Wide = __int128;

struct Case {
  std::string expression;
  std::function<Wide(Wide x, Wide y, Wide z)> reference;
};

template <class T>
std::vector<Case> integer_functions() {
  using U = Bits<T>;
  constexpr int kBits = 8 * sizeof(T);
  const auto saturate = [](Wide value) {
    return std::clamp<Wide>(value, std::numeric_limits<T>::min(), std::numeric_limits<T>::max());
  };
  const auto product = [](Wide x, Wide y) { return static_cast<__uint128_t>(x) * static_cast<__uint128_t>(y); };
  // As in the kernel: any field that fits, empty and whole ones too.
  const auto offset = [](Wide z) { return U(z) % (kBits + 1); };
  const auto count = [=](Wide y, Wide z) { return U(y) % (kBits + 1 - offset(z)); };
  const auto ones = [=](Wide y, Wide z) { return (Wide{1} << count(y, z)) - 1; };
  const auto field = [=](Wide x, Wide y, Wide z) { return x >> offset(z) & ones(y, z); };

  std::vector<Case> cases = {
      {"abs(x)", [](Wide x, Wide, Wide) { return x < 0 ? -x : x; }},
      {"abs_diff(x, y)", [](Wide x, Wide y, Wide) { return x < y ? y - x : x - y; }},
      {"add_sat(x, y)", [=](Wide x, Wide y, Wide) { return saturate(x + y); }},
      {"sub_sat(x, y)", [=](Wide x, Wide y, Wide) { return saturate(x - y); }},
      {"hadd(x, y)", [](Wide x, Wide y, Wide) { return (x + y) >> 1; }},
      {"rhadd(x, y)", [](Wide x, Wide y, Wide) { return (x + y + 1) >> 1; }},
      {"clamp(x, min(y, z), max(y, z))",
       [](Wide x, Wide y, Wide z) { return std::clamp(x, std::min(y, z), std::max(y, z)); }},
      {"clz(x)", [](Wide x, Wide, Wide) { return std::countl_zero(U(x)); }},
      {"ctz(x)", [](Wide x, Wide, Wide) { return std::countr_zero(U(x)); }},
      {"popcount(x)", [](Wide x, Wide, Wide) { return std::popcount(U(x)); }},
      {"rotate(x, y)", [](Wide x, Wide y, Wide) { return T(std::rotl(U(x), int(y & (kBits - 1)))); }},
      {"mul_hi(x, y)", [=](Wide x, Wide y, Wide) { return T(product(x, y) >> kBits); }},
      {"mad_hi(x, y, z)", [=](Wide x, Wide y, Wide z) { return T((product(x, y) >> kBits) + z); }},
      {"mad_sat(x, y, z)",
       [=](Wide x, Wide y, Wide z) {
         const auto sum = static_cast<Wide>(product(x, y) + z);
         return std::is_unsigned_v<T> && sum < 0 ? std::numeric_limits<T>::max() : saturate(sum);
       }},
      {"bitselect(x, y, z)", [](Wide x, Wide y, Wide z) { return (x & ~z) | (y & z); }},
      {"bit_reverse(x)",
       [](Wide x, Wide, Wide) {
         Wide reversed = 0;
         for (int bit = 0; bit < kBits; ++bit) reversed = reversed << 1 | (x >> bit & 1);
         return T(reversed);
       }},
      {"bitfield_insert(x, (T)~y, offset, length)",
       [=](Wide x, Wide y, Wide z) { return T((x & ~(ones(y, z) << offset(z))) | (~y & ones(y, z)) << offset(z)); }},
      {"bitfield_extract_unsigned(x, offset, length)", field},
      {"bitfield_extract_signed(x, offset, length)",
       [=](Wide x, Wide y, Wide z) { return field(x, y, z) - (field(x, y, z) > ones(y, z) / 2 ? ones(y, z) + 1 : 0); }},
  };
  if constexpr (kBits < 64)
    cases.push_back({"upsample(x, (U)y)", [](Wide x, Wide y, Wide) { return x << kBits | U(y); }});
  if constexpr (kBits == 32) {
    cases.push_back({"mul24(x >> 8, y >> 8)", [](Wide x, Wide y, Wide) { return T((x >> 8) * (y >> 8)); }});
    cases.push_back({"mad24(x >> 8, y >> 8, z)", [](Wide x, Wide y, Wide z) { return T(((x >> 8) * (y >> 8)) + z); }});
  }
  return cases;
}

template <class A, class B, class Sum>
void add_dot_products(std::vector<Case>& cases, const std::string& signs) {
  const auto dot = [](Wide x, Wide y, Wide) {
    Wide sum = 0;
    for (int shift = 0; shift < 32; shift += 8) sum += A(x >> shift) * B(y >> shift);
    return sum;
  };
  const auto accumulate = [=](Wide x, Wide y, Wide z) {
    return std::clamp<Wide>(dot(x, y, z) + Sum(z), std::numeric_limits<Sum>::min(), std::numeric_limits<Sum>::max());
  };
  const std::string vectors = "(as_" + type_name<A>() + "4(x), as_" + type_name<B>() + "4(y)";
  const std::string packed = "_4x8packed_" + signs + "_" + type_name<Sum>() + "(x, y";
  const std::string sum = ", (" + type_name<Sum>() + ")z)";
  cases.insert(cases.end(), {{"dot" + vectors + ")", dot},
                             {"dot" + packed + ")", dot},
                             {"dot_acc_sat" + vectors + sum, accumulate},
                             {"dot_acc_sat" + packed + sum, accumulate}});
}

class IntegerTest : public ExpressionTest {
 protected:
  template <class T>
  void expect_right(const std::vector<Case>& cases) {
    using Limits = std::numeric_limits<T>;
    const std::array<T, 8> edges = {0, 1, 8 * sizeof(T), T(-1), T(-2), Limits::min(), Limits::max(), Limits::max() / 2};
    Inputs<T> inputs;
    for (size_t i = 0; i < 512; ++i) inputs.add(edges[i % 8], edges[i / 8 % 8], edges[i / 64]);
    const auto any = [&] { return T(T(random_()) >> random_() % (8 * sizeof(T))); };
    for (int i = 0; i < 500; ++i) inputs.add(any(), any(), any());

    const std::string statements = "typedef " + type_name<Bits<T>>() + R"( U;
        uint offset = (U)z % (8 * sizeof(T) + 1), length = (U)y % (8 * sizeof(T) + 1 - offset);)";
    const auto results = evaluate<int64_t>({.expressions = expressions_of(cases), .statements = statements}, inputs);
    for (size_t c = 0; c < cases.size(); ++c) {
      for (size_t i = 0; i < inputs.size(); ++i) {
        ASSERT_EQ(results[c][i], static_cast<int64_t>(cases[c].reference(inputs.x[i], inputs.y[i], inputs.z[i])))
            << type_name<T>() << " " << cases[c].expression << " of " << +inputs.x[i] << ", " << +inputs.y[i] << ", "
            << +inputs.z[i];
      }
    }
  }

  template <class... Types>
  void expect_functions_right() {
    (expect_right<Types>(integer_functions<Types>()), ...);
  }
};

TEST_F(IntegerTest, SignedFunctionsAreExact) { expect_functions_right<int8_t, int16_t, int32_t, int64_t>(); }
TEST_F(IntegerTest, UnsignedFunctionsAreExact) { expect_functions_right<uint8_t, uint16_t, uint32_t, uint64_t>(); }

TEST_F(IntegerTest, DotProductsOfBytesAreExactAndSaturate) {
  std::vector<Case> cases;
  add_dot_products<uint8_t, uint8_t, uint32_t>(cases, "uu");
  add_dot_products<int8_t, int8_t, int32_t>(cases, "ss");
  add_dot_products<uint8_t, int8_t, int32_t>(cases, "us");
  add_dot_products<int8_t, uint8_t, int32_t>(cases, "su");
  expect_right<uint32_t>(cases);
}

}  // namespace
}  // namespace weft::test
