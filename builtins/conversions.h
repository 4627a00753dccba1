// Conversions between scalar types, in every rounding mode.
#pragma once

#include "builtins/reals.h"

namespace weft::builtins {

enum class Rounding : uchar { to_even, to_zero, up, down };

template <class To>
inline constexpr Rounding kDefaultRounding = Integer<To> ? Rounding::to_zero : Rounding::to_even;

// Rounding toward zero is left to the conversion that follows.
template <Rounding kMode, Real T>
T round_to_integer(T x) {
  if (kMode == Rounding::to_even) return real::rint(x);
  if (kMode == Rounding::up) return real::ceil(x);
  return kMode == Rounding::down ? real::floor(x) : x;
}

// The first number above the range of I.
template <Integer I, Real T>
inline constexpr T kBeyond = power_of_two<T>(kBits<I> - int{kSigned<I>});

// From the nearest result and the side of the exact value that it fell on, to the result of another mode.
template <Rounding kMode, Real T>
T redirect(T nearest, bool too_high, bool too_low) {
  const bool negative = is_negative(nearest);
  const bool too_far = negative ? too_low : too_high;
  const bool too_near = negative ? too_high : too_low;
  const bool outward = kMode == (negative ? Rounding::down : Rounding::up);
  return as<T>(Unsigned<T>(bits_of(nearest) + Unsigned<T>{outward && too_near} - Unsigned<T>{!outward && too_far}));
}

// Out of range, the result is that of a cast: see compiler/passes/defined_results.cpp.
template <Integer To, Real From>
To truncate(From x) {
  if constexpr (sizeof(To) < sizeof(int)) {
    const From raised = x > From(-0x1p30) ? x : From(-0x1p30);
    return To(int(raised < From(0x1p30) ? raised : From(0x1p30)));
  } else if constexpr (kSigned<To>) {
    return real::abs(x) < kBeyond<To, From> ? To(x) : kLowest<To>;
  } else {
    const bool is_upper_half = x >= kBeyond<Signed<To>, From>;
    const To lower = truncate<Signed<To>>(x - (is_upper_half ? kBeyond<Signed<To>, From> : 0));
    return lower ^ (is_upper_half ? To(kLowest<Signed<To>>) : 0);
  }
}

template <Integer To, Rounding kMode, Real From>
To convert_in_range(From x) {
  const From rounded = round_to_integer<kMode>(x);
  return sizeof(To) < sizeof(int) ? To(int(rounded)) : To(rounded);
}

template <Integer To, Rounding kMode, class From>
To convert(From x) {
  if constexpr (Integer<From>) {
    return To(x);
  } else if constexpr (Same<From, half>) {
    return convert<To, kMode>(float{x});
  } else {
    return truncate<To>(round_to_integer<kMode>(x));
  }
}

template <Real To, Rounding kMode, class From>
To convert(From x) {
  constexpr bool kExact = Integer<From> ? sizeof(From) < sizeof(To) : sizeof(From) <= sizeof(To);
  if constexpr (Same<To, half> && Integer<From>) {
    // What float cannot hold exactly is far beyond half's range.
    return convert<half, kMode>(float(x));
  } else if constexpr (Same<To, half> && Same<From, double>) {
    // x86 has no such instruction. The odd one of two neighbouring floats rounds to half as all between them do.
    const auto inner = convert<float, Rounding::to_zero>(x);
    return convert<half, kMode>(as<float>(bits_of(inner) | uint{inner != x}));
  } else if constexpr (kExact || kMode == Rounding::to_even) {
    return To(x);
  } else if constexpr (Integer<From>) {
    const To nearest = To(x);
    const bool beyond = nearest >= kBeyond<From, To>;
    const From back = beyond ? x : From(nearest);
    return redirect<kMode>(nearest, beyond || back > x, back < x);
  } else {
    const To nearest = To(x);
    return redirect<kMode>(nearest, nearest > x, nearest < x);
  }
}

// Clamps to the range of To. A NaN gives 0.
template <Integer To, Rounding kMode, class From>
To saturate(From x) {
  if constexpr (Integer<From>) {
    if (kSigned<From> && (!kSigned<To> || sizeof(To) < sizeof(From))) x = greater(x, From(kLowest<To>));
    if (ulong{kHighest<To>} < ulong{kHighest<From>}) x = lesser(x, From(kHighest<To>));
    return To(x);
  } else if constexpr (Same<From, half>) {
    return saturate<To, kMode>(float{x});
  } else {
    const From number = kSigned<To> && is_nan(x) ? 0 : x;
    const From raised = greater(From(kLowest<To>), number);
    if constexpr (kBits<To> < kFractionBits<From>) {
      return convert_in_range<To, kMode>(lesser(From(kHighest<To>), raised));
    } else {
      return raised < kBeyond<To, From> ? convert_in_range<To, kMode>(raised) : kHighest<To>;
    }
  }
}

}  // namespace weft::builtins

// Calls `each(arguments..., suffix, mode)` for the suffixes that name a rounding mode, and for none.
#define WEFT_ROUNDINGS(each, To, ...)                                                          \
  each(To, __VA_ARGS__, , kDefaultRounding<To>) each(To, __VA_ARGS__, _rte, Rounding::to_even) \
      each(To, __VA_ARGS__, _rtz, Rounding::to_zero) each(To, __VA_ARGS__, _rtp, Rounding::up) \
          each(To, __VA_ARGS__, _rtn, Rounding::down)
