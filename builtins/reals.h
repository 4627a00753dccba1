// The layout of floating-point numbers, and the operations on them that are single instructions.
#pragma once

#include "builtins/types.h"

namespace weft::builtins {

template <Real T>
inline constexpr int kFractionBits = Same<T, half> ? 10 : (Same<T, float> ? 23 : 52);
template <Real T>
inline constexpr int kBias = (1 << (kBits<T> - kFractionBits<T> - 2)) - 1;
template <Real T>
inline constexpr Unsigned<T> kSignBit = Unsigned<T>{1} << (kBits<T> - 1);

// 2 to the power `exponent`, which must give a normal number.
template <Real T>
constexpr T power_of_two(int exponent) {
  return as<T>(Unsigned<T>(Unsigned<T>(exponent + kBias<T>) << kFractionBits<T>));
}

template <Real T>
inline constexpr T kInfinity = kHighest<T>;
template <Real T>
inline constexpr T kNan = T(__builtin_nanf(""));
template <Real T>
inline constexpr T kSmallestNormal = power_of_two<T>(1 - kBias<T>);

// Adding this rounds a small number to an integer, which then stands in the sum's low bits. x86 has no vector
// conversion between double and long before AVX-512.
template <Real T>
inline constexpr T kRounder = T(1.5) * power_of_two<T>(kFractionBits<T>);

inline constexpr double kPi = 3.14159265358979323846;
inline constexpr double kLn2 = 0.69314718055994530942;
inline constexpr double kLog2E = 1.44269504088896340736;
inline constexpr double kLog2Of10 = 3.32192809488736234787;

// Whether the instruction set has fused multiply-add. Linking makes it a constant.
[[gnu::const]] bool has_fma() asm("__weft_has_fma");
// The same for host::fine_rsqrt_estimate.
[[gnu::const]] bool has_fine_estimates() asm("__weft_has_fine_estimates");

namespace real {

// a * b + c, fused if has_fma().
template <class T>
T mad(T a, T b, T c) {
#pragma clang fp contract(on)
  return a * b + c;
}

// Always fused, and so very slow unless has_fma().
template <Real T>
T fma(T a, T b, T c) {
  return __builtin_elementwise_fma(a, b, c);
}

template <Real T>
T abs(T x) {
  return __builtin_elementwise_abs(x);
}
template <Real T>
T copysign(T magnitude, T sign) {
  return __builtin_elementwise_copysign(magnitude, sign);
}
template <Real T>
T sqrt(T x) {
  return __builtin_elementwise_sqrt(x);
}
template <Real T>
T floor(T x) {
  return __builtin_elementwise_floor(x);
}
template <Real T>
T ceil(T x) {
  return __builtin_elementwise_ceil(x);
}
template <Real T>
T trunc(T x) {
  return __builtin_elementwise_trunc(x);
}
template <Real T>
T rint(T x) {
  return __builtin_elementwise_roundeven(x);
}

}  // namespace real

template <Real T>
bool is_nan(T x) {
  return __builtin_isunordered(x, x);
}

template <Real T>
bool is_negative(T x) {
  return as<Signed<T>>(x) < 0;
}

template <Real T>
bool is_positive_normal(T x) {
  return bits_of(x) - bits_of(kSmallestNormal<T>) < bits_of(kInfinity<T>) - bits_of(kSmallestNormal<T>);
}

template <Real T>
bool is_odd_integer(T x) {
  return real::trunc(x) == x && real::trunc(x / 2) * 2 != x;
}

// `usual`, or `rare()` where `is_usual` is false. With the usual result made first, for any input, vector code pays one
// test for the rare path; an if and an else would each need a mask.
template <class T, class Function>
T usual_or(bool is_usual, T usual, Function rare) {
  if (!is_usual) [[unlikely]] {
    usual = rare();
  }
  return usual;
}

// Negates `x` if the top bit of `bits` is set.
template <Real T>
T flip_sign(T x, Unsigned<T> bits) {
  return as<T>(bits_of(x) ^ (bits & kSignBit<T>));
}

// By Horner's rule, of every kStep-th coefficient from kFirst on.
template <unsigned kFirst, unsigned kStep, Real T, unsigned kCount>
T horner(T x, const T (&coefficients)[kCount]) {  // NOLINT(modernize-avoid-c-arrays)
  if constexpr (kFirst + kStep >= kCount) {
    return coefficients[kFirst];
  } else {
    return real::mad(horner<kFirst + kStep, kStep>(x, coefficients), x, coefficients[kFirst]);
  }
}

template <unsigned kFirst, Real T, unsigned kCount>
T every_other(T square, const T (&coefficients)[kCount]) {  // NOLINT(modernize-avoid-c-arrays)
  if constexpr (kCount < 19) {
    return horner<kFirst, 2>(square, coefficients);
  } else {
    const T fourth = square * square;
    return real::mad(horner<kFirst + 2, 4>(fourth, coefficients), square, horner<kFirst, 4>(fourth, coefficients));
  }
}

// The polynomial in `x` with these coefficients, lowest power first. The library's coefficients minimise the largest
// relative error of the function that they serve, over the range that its reduction leaves.
//
// Each step of Horner's rule waits for the one before, so a long polynomial is summed in several chains. Its two
// largest terms decide the error, and are still added last.
template <Real T, Same<T>... Higher>
T polynomial(T x, T lowest, Higher... higher) {
  const T all[] = {lowest, higher...};  // NOLINT(modernize-avoid-c-arrays)
  if constexpr (sizeof...(higher) < 9) {
    return horner<0, 1>(x, all);
  } else {
    const T square = x * x;
    const T rest = real::mad(every_other<3>(square, all), x, every_other<2>(square, all));
    return real::mad(real::mad(rest, x, all[1]), x, lowest);
  }
}

// A positive normal number as mantissa * 2^exponent, with the mantissa between the square roots of 1/2 and 2.
template <Real T>
struct Centred {
  explicit Centred(T x) {
    constexpr Unsigned<T> kRootHalf = bits_of(T(0.70710678118654752440));
    constexpr Unsigned<T> kFraction = bits_of(kSmallestNormal<T>) - 1;
    const Unsigned<T> shifted = bits_of(x) + (bits_of(T(1)) - kRootHalf);
    mantissa = as<T>((shifted & kFraction) + kRootHalf);
    exponent = as<T>(shifted >> kFractionBits<T> | bits_of(kRounder<T>)) - (kRounder<T> + kBias<T>);
  }

  T mantissa;
  T exponent;
};

}  // namespace weft::builtins
