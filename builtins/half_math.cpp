// The math functions of half that cannot simply be computed in float and rounded, as all others are.
#include "builtins/reals.h"

namespace weft::builtins {

// In float, the sum would be rounded twice.
half fma(half a, half b, half c) { return half(real::mad<double>(a, b, c)); }

half nan(ushort code) { return as<half>(ushort(bits_of(kNan<half>) | (code & ~kSignBit<half>))); }

}  // namespace weft::builtins
