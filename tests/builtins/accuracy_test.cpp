// Every math function against MPFR, within the specification's bounds.
#include <mpfr.h>

#include <functional>
#include <numbers>

#include "tests/builtins/expressions.h"

namespace weft::test {
namespace {

using Real = long double;
using Reference = std::function<Real(Real x, Real y, Real z)>;
constexpr Real kPi = std::numbers::pi_v<Real>;

class Number {
 public:
  explicit Number(Real value = 0) {
    mpfr_init2(value_, kDigits<Real>);
    mpfr_set_ld(value_, value, MPFR_RNDN);
  }
  Number(const Number&) = delete;
  Number& operator=(const Number&) = delete;
  ~Number() { mpfr_clear(value_); }

  mpfr_ptr get() { return value_; }
  [[nodiscard]] Real value() const { return mpfr_get_ld(value_, MPFR_RNDN); }

 private:
  mpfr_t value_;
};

template <class Function, class... Arguments>
Real call(Function function, Arguments... arguments) {
  Number result;
  function(result.get(), arguments..., MPFR_RNDN);
  return result.value();
}

Reference exact(int (*function)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t)) {
  return [=](Real x, Real, Real) { return call(function, Number(x).get()); };
}

Reference exact(int (*function)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t)) {
  return [=](Real x, Real y, Real) { return call(function, Number(x).get(), Number(y).get()); };
}

// The kernel's `n`.
long saturated(Real y) { return std::isnan(y) ? 0 : static_cast<long>(std::clamp<Real>(y, INT32_MIN, INT32_MAX)); }

Reference exact(int (*function)(mpfr_ptr, mpfr_srcptr, long, mpfr_rnd_t)) {
  return [=](Real x, Real y, Real) { return call(function, Number(x).get(), saturated(y)); };
}

template <class Function>
Reference of_x(Function function) {
  return [=](Real x, Real, Real) -> Real { return function(x); };
}

template <class Function>
Reference of_xy(Function function) {
  return [=](Real x, Real y, Real) -> Real { return function(x, y); };
}

struct Case {
  std::string expression;
  Real bound;
  Reference reference;
};

Real log_gamma(Real x) {
  int sign = 0;
  return call(mpfr_lgamma, &sign, Number(x).get());
}

Real gamma_sign(Real x) {
  if (!std::isfinite(x)) return 0;
  if (x <= 0 && x == std::floor(x)) return 0;
  return x > 0 || std::fmod(std::floor(x), 2) == 0 ? 1 : -1;
}

Real low_quotient_bits(Real x, Real y) {
  long quotient = 0;
  return std::isnan(call(mpfr_remquo, &quotient, Number(x).get(), Number(y).get())) ? 0 : quotient % 128;
}

int frexp_exponent(Real x) { return std::isfinite(x) && x != 0 ? std::ilogb(x) + 1 : 0; }

template <class T>
Real next_after(Real x, Real y) {
  if (std::isnan(x) || std::isnan(y)) return NAN;
  if (x == y) return y;
  if (x == 0) return std::copysign(static_cast<Real>(from_bits<T>(1)), y);
  const Bits<T> bits = bits_of(static_cast<T>(x));
  return from_bits<T>((x < y) == (x > 0) ? bits + 1 : bits - 1);
}

template <class T>
Real fraction(Real x) {
  if (x == 0 || std::isinf(x)) return std::copysign(0.0L, x);
  return std::min(x - std::floor(x), next_after<T>(1, 0));
}

// The bounds are those of float and double. Half is held to 2 ulp, which is as strict as any of its own.
std::vector<Case> approximate_functions() {
  return {
      {"acos(x)", 4, exact(mpfr_acos)},
      {"acosh(x)", 4, exact(mpfr_acosh)},
      {"acospi(x)", 5, exact(mpfr_acospi)},
      {"asin(x)", 4, exact(mpfr_asin)},
      {"asinh(x)", 4, exact(mpfr_asinh)},
      {"asinpi(x)", 5, exact(mpfr_asinpi)},
      {"atan(x)", 5, exact(mpfr_atan)},
      {"atan2(x, y)", 6, exact(mpfr_atan2)},
      {"atan2pi(x, y)", 6, exact(mpfr_atan2pi)},
      {"atanh(x)", 5, exact(mpfr_atanh)},
      {"atanpi(x)", 5, exact(mpfr_atanpi)},
      {"cbrt(x)", 2, exact(mpfr_cbrt)},
      {"cos(x)", 4, exact(mpfr_cos)},
      {"cosh(x)", 4, exact(mpfr_cosh)},
      {"cospi(x)", 4, exact(mpfr_cospi)},
      {"degrees(x)", 2, of_x([](Real x) { return x * 180 / kPi; })},
      {"erf(x)", 16, exact(mpfr_erf)},
      {"erfc(x)", 16, exact(mpfr_erfc)},
      {"exp(x)", 3, exact(mpfr_exp)},
      {"exp10(x)", 3, exact(mpfr_exp10)},
      {"exp2(x)", 3, exact(mpfr_exp2)},
      {"expm1(x)", 3, exact(mpfr_expm1)},
      {"hypot(x, y)", 4, exact(mpfr_hypot)},
      // The specification gives it no bound. Near its zeros, only the absolute error can be small.
      {"fabs(lgamma(x)) + 1", 16, of_x([](Real x) { return std::abs(log_gamma(x)) + 1; })},
      {"log(x)", 3, exact(mpfr_log)},
      {"log10(x)", 3, exact(mpfr_log10)},
      {"log1p(x)", 2, exact(mpfr_log1p)},
      {"log2(x)", 3, exact(mpfr_log2)},
      {"pow(x, y)", 16, exact(mpfr_pow)},
      {"pown(x, n)", 16, exact(mpfr_pow_si)},
      {"powr(x, y)", 16, [](Real x, Real y, Real z) { return std::isnan(y) ? y : exact(mpfr_powr)(x, y, z); }},
      {"radians(x)", 2, of_x([](Real x) { return x * kPi / 180; })},
      {"rootn(x, n)", 16, exact(mpfr_rootn_si)},
      {"rsqrt(x)", 2, of_x([](Real x) { return 1 / std::sqrt(x); })},
      {"sin(x)", 4, exact(mpfr_sin)},
      {"sincos(x, &second)", 4, exact(mpfr_sin)},
      {"second", 4, exact(mpfr_cos)},
      {"sinh(x)", 4, exact(mpfr_sinh)},
      {"sinpi(x)", 4, exact(mpfr_sinpi)},
      {"tan(x)", 5, exact(mpfr_tan)},
      {"tanh(x)", 5, exact(mpfr_tanh)},
      {"tanpi(x)", 6, exact(mpfr_tanpi)},
      {"tgamma(x)", 16, exact(mpfr_gamma)},
  };
}

template <class T>
std::vector<Case> exact_functions() {
  // Adding zero hides which zero the functions that choose between two have chosen.
  const auto larger = [](Real x, Real y) { return std::fmax(x, y) + 0; };
  const auto smaller = [](Real x, Real y) { return std::fmin(x, y) + 0; };
  const auto by_magnitude = [](Real x, Real y, Real tie) {
    if (std::abs(x) > std::abs(y)) return x + 0;
    return std::abs(y) > std::abs(x) ? y + 0 : tie;
  };
  const auto smaller_magnitude = [=](Real x, Real y) {
    if (std::abs(x) < std::abs(y)) return x + 0;
    return std::abs(y) < std::abs(x) ? y + 0 : smaller(x, y);
  };
  return {
      {"ceil(x)", 0, exact(mpfr_rint_ceil)},
      {"copysign(x, y)", 0, of_xy([](Real x, Real y) { return std::copysign(x, y); })},
      {"fabs(x)", 0, of_x([](Real x) { return std::abs(x); })},
      {"fdim(x, y)", 0.5, exact(mpfr_dim)},
      {"floor(x)", 0, exact(mpfr_rint_floor)},
      {"fma(x, y, z)", 0.5,
       [](Real x, Real y, Real z) { return call(mpfr_fma, Number(x).get(), Number(y).get(), Number(z).get()); }},
      {"fmax(x, y) + 0", 0, of_xy(larger)},
      {"fmin(x, y) + 0", 0, of_xy(smaller)},
      {"fmod(x, y)", 0, exact(mpfr_fmod)},
      {"fract(x, &second)", 0.5, of_x(fraction<T>)},
      {"second", 0, exact(mpfr_rint_floor)},
      {"frexp(x, &integer)", 0, of_x([](Real x) { return std::ldexp(x, -frexp_exponent(x)); })},
      {"integer", 0, of_x(frexp_exponent)},
      {"ilogb(x) == (x == 0 ? FP_ILOGB0 : isfinite(x) ? (int)logb(x) : INT_MAX)", 0, of_x([](Real) { return 1; })},
      {"ldexp(x, n)", 0.5, of_xy([](Real x, Real y) { return std::ldexp(x, static_cast<int>(saturated(y))); })},
      {"(lgamma_r(x, &integer), isfinite(x) ? integer : 0)", 0, of_x(gamma_sign)},
      {"logb(x)", 0, of_x([](Real x) { return std::logb(x); })},
      {"maxmag(x, y) + 0", 0, of_xy([=](Real x, Real y) { return by_magnitude(x, y, larger(x, y)); })},
      {"minmag(x, y) + 0", 0, of_xy(smaller_magnitude)},
      {"modf(x, &second)", 0, of_x([](Real x) { return std::copysign(std::isinf(x) ? 0 : x - std::trunc(x), x); })},
      {"second", 0, exact(mpfr_rint_trunc)},
      {"nan((" + type_name<Bits<T>>() + ")n)", 0, of_x([](Real) { return NAN; })},
      {"nextafter(x, y)", 0, of_xy(next_after<T>)},
      {"remainder(x, y)", 0, exact(mpfr_remainder)},
      {"remquo(x, y, &integer)", 0, exact(mpfr_remainder)},
      {"integer", 0, of_xy(low_quotient_bits)},
      {"rint(x)", 0, exact(mpfr_rint_roundeven)},
      {"round(x)", 0, exact(mpfr_rint_round)},
      {"sign(x)", 0, of_x([](Real x) { return std::isnan(x) ? 0 : std::copysign(Real(x != 0), x); })},
      {"sqrt(x)", 0.5, exact(mpfr_sqrt)},
      {"trunc(x)", 0, exact(mpfr_rint_trunc)},
  };
}

template <class T>
std::vector<T> edge_values() {
  const Real epsilon = std::ldexp(1.0L, 1 - kDigits<T>);
  const Real largest = std::ldexp(1 - epsilon / 2, kMaxExponent<T>);
  const Real smallest_normal = std::ldexp(1.0L, 2 - kMaxExponent<T>);
  std::vector<T> values = {static_cast<T>(NAN)};
  for (const Real value : std::initializer_list<Real>{0,
                                                      smallest_normal * epsilon,
                                                      smallest_normal * (1 - epsilon),
                                                      smallest_normal,
                                                      0.5L - epsilon / 4,
                                                      0.5,
                                                      1 - epsilon / 2,
                                                      1,
                                                      1 + epsilon,
                                                      2,
                                                      2.5,
                                                      3,
                                                      std::log(largest),
                                                      std::log(largest) + 0.6L,
                                                      kMaxExponent<T> + 5,
                                                      1 / epsilon + 1,
                                                      2 / epsilon,
                                                      std::sqrt(largest) * 2,
                                                      largest,
                                                      INFINITY}) {
    values.insert(values.end(), {static_cast<T>(value), static_cast<T>(-value)});
  }
  return values;
}

class AccuracyTest : public ExpressionTest {
 protected:
  Real uniform(Real low, Real high) { return std::uniform_real_distribution<Real>(low, high)(random_); }

  template <class T>
  Inputs<T> make_inputs() {
    Inputs<T> inputs;
    const auto add = [&](Real x, Real y) {
      // Half of the time, z nearly cancels the product.
      const Real z = inputs.size() % 2 == 0 ? -x * y : uniform(-2, 2);
      inputs.add(static_cast<T>(x), static_cast<T>(y), static_cast<T>(z));
    };
    const std::vector<T> edges = edge_values<T>();
    for (const T x : edges) {
      for (const T y : edges) add(x, y);
    }
    const auto any_number = [&] { return static_cast<Real>(from_bits<T>(random_())); };
    for (int round = 0; round < 200; ++round) {
      add(any_number(), any_number());
      add(any_number(), uniform(-3, 3));
      add(uniform(-1, 1), uniform(-1, 1));
      add(uniform(-30, 30), std::round(uniform(-30, 30)));
      add(uniform(-1.2, 1.2) * kMaxExponent<T>, uniform(-9, 9));
      add(std::round(std::exp2(uniform(0, 42))) * kPi / 2, uniform(-2, 2) * kMaxExponent<T>);
      const Real base = 1 + (uniform(-0.4, 0.5) * std::exp2(-std::floor(uniform(0, 3) * uniform(0, 7))));
      add(base, uniform(-1.1, 1.1) * kMaxExponent<T> / std::log2(base));
    }
    return inputs;
  }

  static Evaluation job_for(const std::vector<Case>& cases) {
    return {.expressions = expressions_of(cases), .statements = "int n = convert_int_sat(y), integer; T second;"};
  }

  template <class T>
  void expect_within_bounds(const std::vector<Case>& cases, const Inputs<T>& inputs, const std::string& options = "") {
    Evaluation job = job_for(cases);
    job.options += " " + options;
    const auto results = evaluate<T>(job, inputs);
    for (size_t c = 0; c < cases.size(); ++c) {
      const Real bound = sizeof(T) == 2 ? std::min<Real>(cases[c].bound, 2) : cases[c].bound;
      for (size_t i = 0; i < inputs.size(); ++i) {
        const Real expected = cases[c].reference(inputs.x[i], inputs.y[i], inputs.z[i]);
        const Real error = ulp_error(results[c][i], expected);
        if (error <= bound) continue;
        ADD_FAILURE() << type_name<T>() << " " << cases[c].expression << " is " << error << " ulp off" << std::hexfloat
                      << ": x = " << double{inputs.x[i]} << ", y = " << double{inputs.y[i]} << " gives "
                      << double{results[c][i]} << ", not " << expected;
        break;
      }
    }
  }

  template <class T>
  void expect_the_same_bits_alone_and_in_lanes(const std::vector<Case>& cases) {
    const Inputs<T> inputs = make_inputs<T>();
    Evaluation job = job_for(cases);
    const auto in_lanes = evaluate<T>(job, inputs);
    job.in_one_work_item = true;
    const auto alone = evaluate<T>(job, inputs);
    for (size_t c = 0; c < cases.size(); ++c) {
      const auto same = [](T a, T b) { return bits_of(a) == bits_of(b) || (std::isnan(a) && std::isnan(b)); };
      EXPECT_TRUE(std::ranges::equal(in_lanes[c], alone[c], same)) << type_name<T>() << " " << cases[c].expression;
    }
  }
};

TEST_F(AccuracyTest, FloatFunctionsMeetTheirBounds) {
  expect_within_bounds(approximate_functions(), make_inputs<float>());
  expect_within_bounds(exact_functions<float>(), make_inputs<float>());
}

TEST_F(AccuracyTest, DoubleFunctionsMeetTheirBounds) {
  expect_within_bounds(approximate_functions(), make_inputs<double>());
  expect_within_bounds(exact_functions<double>(), make_inputs<double>());
}

TEST_F(AccuracyTest, HalfFunctionsMeetTheirBounds) {
  expect_within_bounds(approximate_functions(), make_inputs<Half>());
  expect_within_bounds(exact_functions<Half>(), make_inputs<Half>());
}

TEST_F(AccuracyTest, ArithmeticOnEveryHalfRoundsOnce) {
  Inputs<Half> inputs;
  for (uint64_t bits = 0; bits <= UINT16_MAX; ++bits) inputs.add(from_bits<Half>(bits), from_bits<Half>(random_()));
  expect_within_bounds({{"x + y", 0.5, of_xy(std::plus())},
                        {"x * y", 0.5, of_xy(std::multiplies())},
                        {"x / y", 0.5, of_xy(std::divides())},
                        {"x < y", 0, of_xy(std::less())}},
                       inputs);
}

TEST_F(AccuracyTest, AResultHasTheSameBitsAloneAndInALane) {
  expect_the_same_bits_alone_and_in_lanes<float>(approximate_functions());
  expect_the_same_bits_alone_and_in_lanes<double>(approximate_functions());
}

TEST_F(AccuracyTest, FloatFmaRoundsOnce) {
  // The product is halfway between two floats, and z is too small to show in a double sum.
  Inputs<float> inputs;
  for (const float z : {0x1p-100F, -0x1p-100F, 0.0F}) inputs.add(0x1.001p0F, 0x1.001p0F, z);
  EXPECT_EQ(evaluate<float>({.expressions = {"fma(x, y, z)"}}, inputs)[0],
            (std::vector{0x1.002002p0F, 0x1.002p0F, 0x1.002p0F}));
}

TEST_F(AccuracyTest, SmallIntegerPowersAreExact) {
  Inputs<float> floats;
  Inputs<double> doubles;
  for (int x = -12; x <= 12; ++x) {
    for (int y = 0; y <= 6; ++y) {
      floats.add(static_cast<float>(x), static_cast<float>(y));
      doubles.add(x, y);
    }
  }
  expect_within_bounds({{"pow(x, y)", 0, exact(mpfr_pow)}}, floats);
  expect_within_bounds({{"pow(x, y)", 0, exact(mpfr_pow)}}, doubles);
}

TEST_F(AccuracyTest, PowersOfTenAndPrescribedAnglesAreExact) {
  const auto expect_exact = [this]<class T>(T) {
    Inputs<T> powers;
    for (int n = 0; n <= 10; ++n) powers.add(static_cast<T>(std::pow(10, n)), static_cast<T>(n));
    expect_within_bounds({{"log10(x)", 0, exact(mpfr_log10)}, {"exp10(y)", 0, of_x(std::identity())}}, powers);
    Inputs<T> ends;
    for (const T x : {0.0, -0.0, HUGE_VAL, -HUGE_VAL}) {
      for (const T y : {0.0, -0.0, 3.0, -3.0, HUGE_VAL, -HUGE_VAL}) ends.add(x, y);
    }
    expect_within_bounds({{"atanpi(x)", 0, exact(mpfr_atanpi)},
                          {"atan2pi(x, y)", 0, exact(mpfr_atan2pi)},
                          {"cospi(x)", 0, exact(mpfr_cospi)},
                          {"sinpi(x + (T)0.5)", 0, exact(mpfr_cospi)},
                          {"sin(x + (T)M_PI_2)", 0, exact(mpfr_cos)},
                          {"cos(x)", 0, exact(mpfr_cos)},
                          {"cosh(x)", 0, exact(mpfr_cosh)},
                          {"tanh(x)", 0, exact(mpfr_tanh)},
                          {"erf(x)", 0, exact(mpfr_erf)},
                          {"erfc(x)", 0, exact(mpfr_erfc)},
                          {"exp(x)", 0, exact(mpfr_exp)},
                          {"expm1(x)", 0, exact(mpfr_expm1)}},
                         ends);
  };
  expect_exact(0.0F);
  expect_exact(0.0);
}

std::vector<Case> reduced_functions(const std::string& prefix, Real bound) {
  return {
      {prefix + "divide(x, y)", bound, exact(mpfr_div)},
      {prefix + "exp(x)", bound, exact(mpfr_exp)},
      {prefix + "exp10(x)", bound, exact(mpfr_exp10)},
      {prefix + "exp2(x)", bound, exact(mpfr_exp2)},
      {prefix + "log(x)", bound, exact(mpfr_log)},
      {prefix + "log10(x)", bound, exact(mpfr_log10)},
      {prefix + "log2(x)", bound, exact(mpfr_log2)},
      {prefix + "powr(x, y)", bound, exact(mpfr_powr)},
      {prefix + "recip(x)", bound, of_x([](Real x) { return 1 / x; })},
      {prefix + "rsqrt(x)", bound, of_x([](Real x) { return 1 / std::sqrt(x); })},
      {prefix + "sqrt(x)", bound, exact(mpfr_sqrt)},
      {prefix + "cos(x)", bound, exact(mpfr_cos)},
      {prefix + "sin(x)", bound, exact(mpfr_sin)},
      {prefix + "tan(x)", bound, exact(mpfr_tan)},
  };
}

TEST_F(AccuracyTest, NativeFunctionsHaveSixteenRightBits) {
  Inputs<float> inputs;
  for (int i = 0; i < 1000; ++i)
    inputs.add(static_cast<float>(std::exp2(uniform(-8, 4))), static_cast<float>(uniform(-3, 3)));
  inputs.add(0, 2);
  expect_within_bounds(reduced_functions("native_", 128), inputs);
}

TEST_F(AccuracyTest, HalfPrecisionFormsMeetTheirBoundAndEdgeCases) {
  Inputs<float> inputs;
  for (int i = 0; i < 1000; ++i) inputs.add(static_cast<float>(uniform(-30, 30)), static_cast<float>(uniform(-9, 9)));
  for (const float x : {0.0F, -0.0F, 1.0F, -1.0F, 0.5F, INFINITY, -INFINITY, NAN}) {
    for (const float y : {0.0F, 2.0F, -2.0F, INFINITY, -INFINITY}) inputs.add(x, y);
  }
  for (const float x : {65536.0F, 52174.0F, 355.0F}) inputs.add(x, 1);
  expect_within_bounds(reduced_functions("half_", 8192), inputs);

  Inputs<float> huge;
  for (const float x : {1e9F, -0x1p113F, 0x1p121F}) huge.add(x, 1);
  expect_within_bounds({{"half_sin(x)", 8192, exact(mpfr_sin)},
                        {"half_cos(x)", 8192, exact(mpfr_cos)},
                        {"half_tan(x)", 8192, exact(mpfr_tan)}},
                       huge);
}

TEST_F(AccuracyTest, RelaxedFunctionsMeetTheRelaxedBounds) {
  Inputs<float> inputs;
  for (int i = 0; i < 2000; ++i)
    inputs.add(static_cast<float>(uniform(-0.5, 0.5)), static_cast<float>(std::exp2(uniform(1, 100))));
  const auto of_y = [](const Reference& reference) { return [=](Real, Real y, Real) { return reference(y, 0, 0); }; };
  const auto scaled = [](Real factor, const Reference& reference) {
    return [=](Real x, Real, Real) { return reference(x * factor, 0, 0); };
  };
  expect_within_bounds(
      {
          {"exp(x)", 3, exact(mpfr_exp)},
          {"exp2(x)", 3, exact(mpfr_exp2)},
          {"exp(128 * x)", 128, scaled(128, exact(mpfr_exp))},
          {"exp10(64 * x)", 8192, scaled(64, exact(mpfr_exp10))},
          {"log(y)", 3, of_y(exact(mpfr_log))},
          {"log2(y)", 3, of_y(exact(mpfr_log2))},
          {"log10(y)", 3, of_y(exact(mpfr_log10))},
          {"pow(y, x)", 8192, [](Real x, Real y, Real) { return std::pow(y, x); }},
          {"pow(x, 3.0f)", 8192, of_x([](Real x) { return x * x * x; })},
          {"pown(x, -4)", 8192, of_x([](Real x) { return std::pow(x, -4); })},
          {"sin(8 * x)", 8192, scaled(8, exact(mpfr_sin))},
          {"cos(8 * x)", 8192, scaled(8, exact(mpfr_cos))},
          {"tan(8 * x)", 8192, scaled(8, exact(mpfr_tan))},
      },
      inputs, "-cl-fast-relaxed-math");
}

TEST_F(AccuracyTest, RelaxedDivisionMeetsItsBound) {
  Inputs<float> inputs;
  // A refined reciprocal estimate misses the first quotient by 3 ulp, unless the refinement is fused.
  inputs.add(0x1.09ce42p-38F, 0x1.0b2ffap-44F);
  while (inputs.size() < 2048) inputs.add(static_cast<float>(uniform(1, 2)), static_cast<float>(uniform(1, 2)));
  expect_within_bounds({{"x / y", 2.5, [](Real x, Real y, Real) { return x / y; }}}, inputs, "-cl-fast-relaxed-math");
}

}  // namespace
}  // namespace weft::test
