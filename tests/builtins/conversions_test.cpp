// convert_* between all scalar types and vstore_half, in every rounding and saturation mode.
#include <functional>

#include "tests/builtins/expressions.h"

namespace weft::test {
namespace {

// Holds every value of every type.
using Exact = long double;

struct Case {
  std::string expression;
  std::function<bool(Exact x, uint64_t result)> is_right;
};

constexpr std::array<std::string_view, 5> kSuffixes = {"", "_rte", "_rtz", "_rtp", "_rtn"};

Exact round_to_integer(Exact x, std::string_view suffix) {
  if (suffix == "_rte") return std::nearbyint(x);
  if (suffix == "_rtp") return std::ceil(x);
  return suffix == "_rtn" ? std::floor(x) : std::trunc(x);
}

template <class To>
Exact round_to_real(Exact x, std::string_view suffix) {
  if (!std::isfinite(x) || x == 0) return x;
  const int unit = std::max(std::ilogb(x), 2 - kMaxExponent<To>) + 1 - kDigits<To>;
  const Exact rounded = std::ldexp(round_to_integer(std::ldexp(x, -unit), suffix.empty() ? "_rte" : suffix), unit);
  const Exact largest = std::ldexp(1 - std::ldexp(1.0L, -kDigits<To>), kMaxExponent<To>);
  if (std::abs(rounded) <= largest) return rounded;
  const bool inward = suffix == "_rtz" || suffix == (x > 0 ? "_rtn" : "_rtp");
  return std::copysign(inward ? largest : INFINITY, x);
}

template <class To>
auto rounds_to(std::string_view suffix) {
  return [=](Exact x, uint64_t result) { return ulp_error(from_bits<To>(result), round_to_real<To>(x, suffix)) == 0; };
}

template <class From, class To>
void add_conversions(std::vector<Case>& cases) {
  const std::string name = "convert_" + type_name<To>();
  for (const std::string_view suffix : kSuffixes) {
    const std::string call = std::string(suffix) + "(x)";
    if constexpr (std::is_integral_v<To>) {
      const auto saturated = [=](Exact x) {
        return std::isnan(x) ? 0
                             : std::clamp<Exact>(round_to_integer(x, suffix), std::numeric_limits<To>::min(),
                                                 std::numeric_limits<To>::max());
      };
      cases.push_back({name + "_sat" + call, [=](Exact x, uint64_t result) { return To(result) == saturated(x); }});
      cases.push_back({name + call, [=](Exact x, uint64_t result) {
                         if constexpr (std::is_integral_v<From>) return To(result) == To(From(x));
                         return saturated(x) != round_to_integer(x, suffix) || To(result) == saturated(x);
                       }});
    } else {
      cases.push_back({"as_" + type_name<Bits<To>>() + "(" + name + call + ")", rounds_to<To>(suffix)});
    }
  }
}

class ConversionTest : public ExpressionTest {
 protected:
  // Around every power of two that bounds a type, around ties, and at random.
  template <class From>
  Inputs<From> make_inputs() {
    Inputs<From> inputs;
    const auto add_around = [&](Exact value) {
      for (const Exact signed_value : {value, -value}) {
        using Through = std::conditional_t<std::is_integral_v<From>, __int128, Exact>;
        const Bits<From> bits = bits_of(static_cast<From>(static_cast<Through>(signed_value)));
        for (const int step : {-1, 0, 1}) inputs.add(from_bits<From>(bits + step));
      }
    };
    for (const int exponent :
         {-150, -149, -126, -25, -24, -14, -1, 0, 1, 7, 8, 11, 15, 16, 24, 31, 32, 53, 62, 63, 64, 126}) {
      for (const Exact factor :
           {1.0L, 1.25L, 1.5L, 1 + 0x1p-11L, 1 + 0x3p-11L, 1 - 0x1p-12L, 1 + 0x1p-24L, 1 + 0x1p-53L}) {
        add_around(std::ldexp(factor, exponent));
      }
    }
    add_around(0);
    if constexpr (!std::is_integral_v<From>) add_around(INFINITY);
    for (int i = 0; i < 300; ++i) inputs.add(from_bits<From>(random_()));
    return inputs;
  }

  template <class From>
  void expect_right(const std::vector<Case>& cases, const std::string& statements = "") {
    const Inputs<From> inputs = make_inputs<From>();
    const auto results = evaluate<uint64_t>({.expressions = expressions_of(cases), .statements = statements}, inputs);
    for (size_t c = 0; c < cases.size(); ++c) {
      for (size_t i = 0; i < inputs.size(); ++i) {
        const auto x = static_cast<Exact>(inputs.x[i]);
        ASSERT_TRUE(cases[c].is_right(x, results[c][i]))
            << cases[c].expression << " of " << type_name<From>() << " " << std::hexfloat << x << " gives " << std::hex
            << results[c][i];
      }
    }
  }

  template <class From, class... To>
  void expect_right_to() {
    std::vector<Case> cases;
    (add_conversions<From, To>(cases), ...);
    expect_right<From>(cases);
  }

  template <class... From>
  void expect_right_from() {
    (expect_right_to<From, int8_t, uint8_t, int16_t, uint16_t, int32_t, uint32_t, int64_t, uint64_t, Half, float,
                     double>(),
     ...);
  }
};

using RealConversionTest = ConversionTest;

TEST_F(ConversionTest, SignedIntegersConvertInEveryMode) { expect_right_from<int8_t, int16_t, int32_t, int64_t>(); }
TEST_F(ConversionTest, UnsignedIntegersConvertInEveryMode) {
  expect_right_from<uint8_t, uint16_t, uint32_t, uint64_t>();
}
TEST_F(RealConversionTest, RealsConvertInEveryMode) { expect_right_from<Half, float, double>(); }

TEST_F(RealConversionTest, HalfStoresRoundInEveryMode) {
  std::vector<Case> cases;
  for (const std::string_view suffix : kSuffixes) {
    const std::string mode(suffix);
    cases.push_back({"(vstore_half" + mode + "(x, 1, (half*)bits), bits[1])", rounds_to<Half>(suffix)});
    cases.push_back({"(vstorea_half3" + mode + "((T3)(0, 0, x), 1, (half*)bits), bits[6])", rounds_to<Half>(suffix)});
  }
  const std::string statements = "ushort bits[8] __attribute__((aligned(8)));";
  expect_right<float>(cases, statements);
  expect_right<double>(cases, statements);
}

}  // namespace
}  // namespace weft::test
