// The exact math functions: rounding, remainders, extremes and fma.
#include "builtins/host_routines.h"
#include "builtins/reals.h"

namespace weft::builtins {

namespace {

// What is left of x after the nearest multiple of y, where neither is negative. Needs has_fma().
template <Real T>
struct Division {
  Division(T x, T y) {
    const T quotient = real::rint(x / y);
    const T near = real::fma(-quotient, y, x);
    is_exact = quotient < power_of_two<T>(kFractionBits<T> - 1) && y < kInfinity<T>;
    // The division may have rounded to a tie.
    rest = real::abs(near) > y - real::abs(near) ? near - real::copysign(y, near) : near;
  }

  bool is_exact;
  T rest;
};

}  // namespace

template <Real T>
struct Math {
  static T fabs(T x) { return real::abs(x); }
  static T copysign(T x, T y) { return real::copysign(x, y); }
  static T mad(T a, T b, T c) { return real::mad(a, b, c); }
  static T fdim(T x, T y) { return __builtin_isunordered(x, y) ? kNan<T> : (x > y ? x - y : 0); }
  static T nan(Unsigned<T> code) { return as<T>(bits_of(kNan<T>) | (code & ~kSignBit<T>)); }

  static T ceil(T x) { return real::ceil(x); }
  static T floor(T x) { return real::floor(x); }
  static T rint(T x) { return real::rint(x); }
  static T round(T x) { return real::trunc(x + real::copysign(as<T>(bits_of(T(0.5)) - 1), x)); }
  static T trunc(T x) { return real::trunc(x); }

  static T ldexp(T x, int exponent) {
    const bool is_normal_power = exponent > -kBias<T> && exponent <= kBias<T>;
    return usual_or(is_normal_power, x * power_of_two<T>(exponent), [&] { return host::ldexp(x, exponent); });
  }

  static T fmod(T x, T y) {
    if (!has_fma()) return host::fmod(x, y);
    const T divisor = real::abs(y);
    const T quotient = real::trunc(real::abs(x) / divisor);
    const bool is_exact = quotient < power_of_two<T>(kFractionBits<T>) && divisor < kInfinity<T>;
    // Negative if the division rounded up to an integer.
    const T rest = real::fma(-quotient, divisor, real::abs(x));
    return usual_or(is_exact, real::copysign(rest < 0 ? rest + divisor : rest, x), [&] { return host::fmod(x, y); });
  }

  static T remainder(T x, T y) {
    if (!has_fma()) return host::remainder(x, y);
    const Division<T> division(real::abs(x), real::abs(y));
    return usual_or(division.is_exact, flip_sign(division.rest, bits_of(x)), [&] { return host::remainder(x, y); });
  }

  // The quotient must have seven right bits, where C's has three.
  static T remquo(T x, T y, int* quotient) {
    const T divisor = real::abs(y);
    const T reduced = fmod(real::abs(x), 128 * divisor);
    const T rest = remainder(reduced, divisor);
    const int low_bits = is_nan(rest) ? 0 : int(real::rint(reduced / divisor - rest / divisor)) & 127;
    *quotient = is_negative(x) == is_negative(y) ? low_bits : -low_bits;
    return flip_sign(rest, bits_of(x));
  }
};

WEFT_FLOAT_AND_DOUBLE(WEFT_INSTANTIATE, Math);

// Not LLVM's maxnum and minnum, which may give either of two zeros or two NaNs. These are the same three instructions,
// or one if `y` is a constant.
template <Real T>
struct Extremes {
  static T fmax(T x, T y) { return greater(is_nan(y) ? x : y, x); }
  static T fmin(T x, T y) { return lesser(is_nan(y) ? x : y, x); }

  static T maxmag(T x, T y) {
    if (real::abs(x) > real::abs(y)) return x;
    return real::abs(y) > real::abs(x) ? y : fmax(x, y);
  }

  static T minmag(T x, T y) {
    if (real::abs(x) < real::abs(y)) return x;
    return real::abs(y) < real::abs(x) ? y : fmin(x, y);
  }
};

WEFT_FLOAT_AND_DOUBLE(WEFT_INSTANTIATE, Extremes);
template struct Extremes<half>;

// For half too, since these store through a pointer to it.
template <Real T>
struct Fraction {
  static T modf(T x, T* whole) {
    *whole = real::trunc(x);
    return real::copysign<T>(real::abs(x) == kInfinity<T> ? 0 : x - real::trunc(x), x);
  }

  static T fract(T x, T* whole) {
    constexpr T kUnderOne = as<T>(Unsigned<T>(bits_of(T(1)) - 1));
    *whole = real::floor(x);
    if (x == 0 || real::abs(x) == kInfinity<T>) return real::copysign(T(0), x);
    return lesser<T>(x - real::floor(x), kUnderOne);
  }
};

WEFT_FLOAT_AND_DOUBLE(WEFT_INSTANTIATE, Fraction);
template struct Fraction<half>;

// For half too, whose neighbours are not those of a float.
template <Real T>
struct Neighbours {
  static T nextafter(T x, T y) {
    const auto stepped = as<T>(Unsigned<T>(bits_of(x) + ((x < y) == is_negative(x) ? -1 : 1)));
    const T next = x == 0 ? real::copysign(as<T>(Unsigned<T>{1}), y) : stepped;
    return __builtin_isunordered(x, y) ? kNan<T> : (x == y ? y : next);
  }
};

WEFT_FLOAT_AND_DOUBLE(WEFT_INSTANTIATE, Neighbours);
template struct Neighbours<half>;

// Going through float would change a signalling NaN, unless the optimiser took the conversions out.
half fabs(half x) { return as<half>(ushort(bits_of(x) & ~kSignBit<half>)); }
half copysign(half x, half y) { return as<half>(ushort(bits_of(fabs(x)) | (bits_of(y) & kSignBit<half>))); }

double fma(double a, double b, double c) { return real::fma(a, b, c); }

float fma(float a, float b, float c) {
  if (has_fma()) return real::fma(a, b, c);
  // The product is exact in double. An inexact sum is moved to its odd neighbour, so that it rounds to float as the
  // exact sum would.
  const double product = double{a} * b;
  const double sum = product + c;
  const double c_part = sum - product;
  const double error = (product - (sum - c_part)) + (c - c_part);
  const ulong odd = (bits_of(sum) - ulong{is_negative(error) != is_negative(sum)}) | 1;
  return float(__builtin_islessgreater(error, 0.0) ? as<double>(odd) : sum);
}

}  // namespace weft::builtins
