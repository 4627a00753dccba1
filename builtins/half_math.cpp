// The math functions of half that cannot simply be computed in float and rounded, as all others are.
#include "builtins/reals.h"

namespace weft::builtins {

// In float, the sum would be rounded twice.
half fma(half a, half b, half c) { return half(real::mad<double>(a, b, c)); }

half nan(ushort code) { return as<half>(ushort(bits_of(kNan<half>) | (code & ~kSignBit<half>))); }

half nextafter(half x, half y) {
  if (is_nan(x) || is_nan(y)) return kNan<half>;
  if (x == y) return y;
  if (x == 0) return real::copysign(as<half>(ushort{1}), y);
  return as<half>(ushort(bits_of(x) + ((x < y) == is_negative(x) ? -1 : 1)));
}

}  // namespace weft::builtins
