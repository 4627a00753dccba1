// The geometric, common and relational functions.
#include <functional>

#include "tests/builtins/expressions.h"

namespace weft::test {
namespace {

using Real = long double;

struct Case {
  std::string expression;
  std::function<Real(Real x, Real y, Real z)> reference;
};

Real length(Real x, Real y, Real z) { return std::sqrt((x * x) + (y * y) + (z * z)); }

Real direction(Real x, Real y, Real z) {
  if (!std::isinf(length(x, y, z))) return length(x, y, z) == 0 ? x : x / length(x, y, z);
  const auto unit = [](Real value) { return std::copysign(Real(std::isinf(value)), value); };
  return unit(x) / length(unit(x), unit(y), unit(z));
}

class GeometryTest : public ExpressionTest {
 protected:
  template <class T>
  void expect_within(Real bound, const std::vector<Case>& cases, const std::vector<Real>& values) {
    Inputs<T> inputs;
    for (const Real x : values) {
      for (const Real y : values) {
        for (const Real z : values) inputs.add(static_cast<T>(x), static_cast<T>(y), static_cast<T>(z));
      }
    }
    const auto results = evaluate<T>({.expressions = expressions_of(cases)}, inputs);
    for (size_t c = 0; c < cases.size(); ++c) {
      for (size_t i = 0; i < inputs.size(); ++i) {
        ASSERT_LE(ulp_error(results[c][i], cases[c].reference(inputs.x[i], inputs.y[i], inputs.z[i])), bound)
            << type_name<T>() << " " << cases[c].expression << " of " << double{inputs.x[i]} << ", "
            << double{inputs.y[i]} << ", " << double{inputs.z[i]};
      }
    }
  }

  template <class T>
  void expect_sound_lengths() {
    const Real huge = std::ldexp(0.7L, kMaxExponent<T> - 1);
    const Real tiny = std::ldexp(0.7L, 3 - kMaxExponent<T>);
    expect_within<T>(3,
                     {{"length(x)", [](Real x, Real, Real) { return std::abs(x); }},
                      {"length((T2)(x, y))", [](Real x, Real y, Real) { return length(x, y, 0); }},
                      {"length((T3)(x, y, z))", length},
                      {"distance((T4)(x, y, 0, 1), (T4)(0, 0, z, 1))", length},
                      {"normalize(x)", [](Real x, Real, Real) { return direction(x, 0, 0); }},
                      {"normalize((T3)(x, y, z)).x", direction},
                      {"normalize((T4)(0, z, y, x)).w", direction}},
                     {0, -0.0L, 0.3L, -7, huge, -std::sqrt(huge) * 2, tiny, -tiny / 64, INFINITY, NAN});
  }

  template <class T>
  void expect_right_relations() {
    const Real normal = std::ldexp(1.0L, 2 - kMaxExponent<T>);
    std::vector<Case> cases;
    const auto add = [&](const std::string& name, bool binary, const std::function<bool(Real, Real)>& holds) {
      cases.push_back({name + (binary ? "(x, y)" : "(x)"), [=](Real x, Real y, Real) { return holds(x, y) ? 1 : 0; }});
      cases.push_back({name + (binary ? "((T3)(z, z, x), (T3)(y)).z" : "((T3)(z, z, x)).z"),
                       [=](Real x, Real y, Real) { return holds(x, y) ? -1 : 0; }});
    };
    add("isequal", true, std::equal_to());
    add("isnotequal", true, std::not_equal_to());
    add("isgreater", true, std::greater());
    add("isgreaterequal", true, std::greater_equal());
    add("isless", true, std::less());
    add("islessequal", true, std::less_equal());
    add("islessgreater", true, [](Real x, Real y) { return std::islessgreater(x, y); });
    add("isordered", true, [](Real x, Real y) { return !std::isunordered(x, y); });
    add("isunordered", true, [](Real x, Real y) { return std::isunordered(x, y); });
    add("isfinite", false, [](Real x, Real) { return std::isfinite(x); });
    add("isinf", false, [](Real x, Real) { return std::isinf(x); });
    add("isnan", false, [](Real x, Real) { return std::isnan(x); });
    add("isnormal", false, [=](Real x, Real) { return std::isfinite(x) && std::abs(x) >= normal; });
    add("signbit", false, [](Real x, Real) { return std::signbit(x); });
    expect_within<T>(0, cases, {0, -0.0L, 1, -2, normal, normal / 2, INFINITY, -INFINITY, NAN});
  }
};

TEST_F(GeometryTest, LengthsAndDirectionsSurviveOverflowAndUnderflow) {
  expect_sound_lengths<Half>();
  expect_sound_lengths<float>();
  expect_sound_lengths<double>();
}

TEST_F(GeometryTest, FastFormsAgreeOnOrdinaryVectors) {
  expect_within<float>(4,
                       {{"fast_length((T3)(x, y, z))", length},
                        {"fast_distance((T4)(x, y, 0, 1), (T4)(0, 0, z, 1))", length},
                        {"fast_normalize((T3)(x, y, z)).x", direction}},
                       {0, 0.3L, -7, 1e9});
}

TEST_F(GeometryTest, ProductsAndBlendsOfSmallNumbersAreExact) {
  const std::vector<Case> cases = {
      {"dot((T4)(x, y, z, 2), (T4)(y, z, 3, x))",
       [](Real x, Real y, Real z) { return (x * y) + (y * z) + (3 * z) + (2 * x); }},
      {"cross((T3)(x, y, z), (T3)(1, 2, 3)).x", [](Real, Real y, Real z) { return (3 * y) - (2 * z); }},
      {"cross((T4)(x, y, z, 5), (T4)(1, 2, 3, 4)).y", [](Real x, Real, Real z) { return z - (3 * x); }},
      {"cross((T4)(x, y, z, 5), (T4)(1, 2, 3, 4)).z", [](Real x, Real y, Real) { return (2 * x) - y; }},
      {"cross((T4)(x, y, z, 5), (T4)(1, 2, 3, 4)).w", [](Real, Real, Real) { return 0; }},
      {"mad(x, y, z)", [](Real x, Real y, Real z) { return (x * y) + z; }},
      {"mix((T2)(x), (T2)(y), z).y", [](Real x, Real y, Real z) { return x + ((y - x) * z); }},
      {"clamp((T2)(x), min(y, z), max(y, z)).y",
       [](Real x, Real y, Real z) { return std::clamp(x, std::min(y, z), std::max(y, z)); }},
      {"step(x, (T2)(y)).y", [](Real x, Real y, Real) { return y < x ? 0 : 1; }},
      {"smoothstep(y, y + 2, (T2)(x)).y",
       [](Real x, Real y, Real) {
         const Real t = std::clamp<Real>((x - y) / 2, 0, 1);
         return t * t * (3 - (2 * t));
       }},
  };
  const std::vector<Real> values = {-3, 0.25, 0.5, 1, 2};
  expect_within<Half>(0, cases, values);
  expect_within<float>(0, cases, values);
  expect_within<double>(0, cases, values);
}

TEST_F(GeometryTest, RelationsGiveOneInScalarsAndMinusOneInVectors) {
  expect_right_relations<Half>();
  expect_right_relations<float>();
  expect_right_relations<double>();
}

}  // namespace
}  // namespace weft::test
