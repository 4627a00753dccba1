// A math function gives the same bits, NaNs and zeros included, at every width and whether or not the compiler knows
// its arguments. The tuner changes both while an application runs.
#include <gmock/gmock.h>

#include <sstream>

#include "tests/builtins/expressions.h"

namespace weft::test {
namespace {

using Expressions = std::vector<std::string>;

void add_calls(Expressions& calls, const std::string& names, const std::string& arguments) {
  std::istringstream words(names);
  for (std::string name; words >> name;) calls.push_back(name + arguments);
}

template <class T>
Expressions functions_of_x() {
  Expressions calls = {"(fract(x, &second), second)", "(modf(x, &second), second)", "(sincos(x, &second), second)",
                       "(frexp(x, &integer), integer)", "(lgamma_r(x, &integer), integer)"};
  add_calls(calls,
            "acos acosh acospi asin asinh asinpi atan atanh atanpi cbrt ceil cos cosh cospi erf erfc exp exp2 exp10 "
            "expm1 fabs floor ilogb lgamma log log2 log10 log1p logb rint round rsqrt sign sin sinh sinpi sqrt tan "
            "tanh tanpi tgamma trunc",
            "(x)");
  add_calls(calls, "fract modf sincos", "(x, &second)");
  add_calls(calls, "frexp lgamma_r", "(x, &integer)");
  if (std::is_same_v<T, float>)
    add_calls(calls,
              "half_cos half_exp half_exp2 half_exp10 half_log half_log2 half_log10 half_rsqrt half_sin half_tan",
              "(x)");
  return calls;
}

template <class T>
Expressions functions_of_x_and_y() {
  Expressions calls = {"remquo(x, y, &integer)", "(remquo(x, y, &integer), integer)", "clamp(x, y, (T)INFINITY)"};
  add_calls(calls,
            "atan2 atan2pi copysign fdim fmax fmin fmod hypot max maxmag min minmag nextafter pow powr remainder step",
            "(x, y)");
  add_calls(calls, "pown rootn", "(x, convert_int_sat(y))");
  if (std::is_same_v<T, float>) add_calls(calls, "half_powr", "(x, y)");
  return calls;
}

template <class T>
std::vector<T> special_values() {
  const uint64_t infinity = bits_of(static_cast<T>(INFINITY));
  const uint64_t quiet = uint64_t{1} << (kDigits<T> - 2);
  std::vector<T> values;
  for (const uint64_t bits : {infinity | quiet | 5, infinity | 3, infinity, uint64_t{0}, uint64_t{bits_of(T{1})},
                              uint64_t{bits_of(T{2})}, uint64_t{1}, infinity - 1}) {
    values.insert(values.end(), {from_bits<T>(bits), from_bits<T>(bits | uint64_t{1} << (8 * sizeof(T) - 1))});
  }
  return values;
}

// GoogleTest needs a type's typeinfo, which half lacks.
template <class Identity>
class SameBitsTest : public ExpressionTest {
 protected:
  using T = Identity::type;

  SameBitsTest() {
    for (const T x : values_) {
      for (const T y : values_) pairs_.add(x, y);
    }
  }

  std::vector<std::vector<T>> at_width(int width, const Expressions& calls) const {
    return evaluate<T>({.expressions = calls,
                        .statements = "int integer; T second;",
                        .attributes = "__attribute__((intel_vec_len_hint(" + std::to_string(width) + ")))"},
                       pairs_);
  }

  // Of each pair that `applies`.
  void expect_same(const std::string& what, const std::vector<T>& got, const std::vector<T>& wanted,
                   const auto& applies) const {
    for (size_t i = 0; i < pairs_.size(); ++i) {
      if (!applies(i) || bits_of(got[i]) == bits_of(wanted[i])) continue;
      ADD_FAILURE() << what << std::hex << ": x = " << bits_of(pairs_.x[i]) << ", y = " << bits_of(pairs_.y[i])
                    << " gives " << bits_of(got[i]) << ", not " << bits_of(wanted[i]);
      return;
    }
  }

  // With `name` as each of the first `count` values in turn.
  void expect_same_when_known(const Expressions& calls, const std::string& name, size_t count) const {
    Expressions known;
    for (size_t v = 0; v < count; ++v) {
      const std::string constant =
          "as_" + type_name<T>() + "((" + type_name<Bits<T>>() + ")" + std::to_string(bits_of(values_[v])) + "UL)";
      for (const std::string& call : calls) known.push_back("(" + name + " = " + constant + ", " + call + ")");
    }
    const auto wanted = at_width(1, calls);
    const auto got = at_width(1, known);
    const std::vector<T>& inputs = name == "x" ? pairs_.x : pairs_.y;
    for (size_t k = 0; k < known.size(); ++k) {
      expect_same(known[k], got[k], wanted[k % calls.size()],
                  [&](size_t i) { return bits_of(inputs[i]) == bits_of(values_[k / calls.size()]); });
    }
  }

  const std::vector<T> values_ = special_values<T>();
  Inputs<T> pairs_;
};

using Reals = ::testing::Types<std::type_identity<Half>, std::type_identity<float>, std::type_identity<double>>;
TYPED_TEST_SUITE(SameBitsTest, Reals);

TYPED_TEST(SameBitsTest, SpecialValuesGiveTheSameAtEveryWidth) {
  Expressions calls = functions_of_x<typename TypeParam::type>();
  for (const std::string& call : functions_of_x_and_y<typename TypeParam::type>()) calls.push_back(call);
  const auto scalar = this->at_width(1, calls);
  for (const int width : {4, 8, 16}) {
    const auto wide = this->at_width(width, calls);
    for (size_t c = 0; c < calls.size(); ++c)
      this->expect_same(calls[c] + " at width " + std::to_string(width), wide[c], scalar[c],
                        [](size_t) { return true; });
  }
}

TYPED_TEST(SameBitsTest, SpecialValuesGiveTheSameAsConstants) {
  this->expect_same_when_known(functions_of_x<typename TypeParam::type>(), "x", this->values_.size());
  for (const char* name : {"x", "y"})
    this->expect_same_when_known(functions_of_x_and_y<typename TypeParam::type>(), name, 10);
}

}  // namespace
}  // namespace weft::test
