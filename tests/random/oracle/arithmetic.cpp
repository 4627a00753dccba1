#include "tests/random/oracle/arithmetic.h"

#include <algorithm>
#include <cmath>

#include "tests/random/oracle/undefined.h"

namespace weft::random {
namespace {

using Wide = __int128;
using UnsignedWide = unsigned __int128;

Wide widen(Scalar scalar, Bits bits) { return is_signed(scalar) ? Wide{static_cast<int64_t>(bits)} : Wide{bits}; }
Wide greatest(Scalar scalar) { return (Wide{1} << (bits_of(scalar) - (is_signed(scalar) ? 1 : 0))) - 1; }
Wide least(Scalar scalar) { return is_signed(scalar) ? -greatest(scalar) - 1 : 0; }

template <typename Number>
bool compare(Op op, Number a, Number b) {
  switch (op) {
    case Op::less:
      return a < b;
    case Op::less_equal:
      return a <= b;
    case Op::greater:
      return a > b;
    case Op::greater_equal:
      return a >= b;
    case Op::equal:
      return a == b;
    default:
      return a != b;
  }
}

Bits convert(Scalar from, Scalar to, Bits bits) {
  if (!is_float(from)) {
    if (!is_float(to)) return wrap(to, bits);
    return is_signed(from) ? from_real(to, static_cast<int64_t>(bits)) : from_real(to, bits);
  }
  const double real = to_real(from, bits);
  if (is_float(to)) return from_real(to, real);
  if (std::isnan(real)) return 0;
  return static_cast<Bits>(std::clamp(static_cast<Wide>(std::clamp(real, -0x1p65, 0x1p65)), least(to), greatest(to)));
}

template <typename Real>
Real compute_real(Op op, Real a, Real b, Real c) {
  switch (op) {
    case Op::add:
      return a + b;
    case Op::subtract:
      return a - b;
    case Op::multiply:
      return a * b;
    case Op::divide:
      return a / b;
    case Op::negate:
      return -a;
    case Op::fabs:
      return std::fabs(a);
    case Op::floor:
      return std::floor(a);
    case Op::fma:
      return std::fma(a, b, c);
    default:
      throw std::logic_error("not an operation on floats");
  }
}

// The result before it is cut to the type's size.
Wide compute_integer(Op op, Type type, Wide a, Wide b, Wide c, bool wraps) {
  const Scalar promoted = type.width == 1 && bytes_of(type.scalar) < 4 ? Scalar::i32 : type.scalar;
  const auto fits = [&](Wide result) { return result >= least(promoted) && result <= greatest(promoted); };
  const auto checked = [&](Wide result) {
    require_defined(wraps || !is_signed(promoted) || fits(result), "signed overflow");
    return result;
  };
  const auto product = [&] { return static_cast<Wide>(static_cast<UnsignedWide>(a) * static_cast<UnsignedWide>(b)); };
  const int bits = bits_of(type.scalar);
  const Bits pattern = wrap(unsigned_twin(type.scalar), static_cast<Bits>(a));
  switch (op) {
    case Op::add:
      return checked(a + b);
    case Op::subtract:
      return checked(a - b);
    case Op::multiply:
      return checked(product());
    case Op::negate:
      return checked(-a);
    case Op::divide:
    case Op::remainder: {
      require_defined(b != 0, "division by zero");
      const Wide quotient = a / b;
      require_defined(fits(quotient), "a quotient that overflows");
      return op == Op::divide ? quotient : a - quotient * b;
    }
    case Op::bit_and:
      return a & b;
    case Op::bit_or:
      return a | b;
    case Op::bit_xor:
      return a ^ b;
    case Op::complement:
      return ~a;
    case Op::shift_left:
      return a << (b & (bits_of(promoted) - 1));
    case Op::shift_right:
      return a >> (b & (bits_of(promoted) - 1));
    case Op::min:
      return std::min(a, b);
    case Op::max:
      return std::max(a, b);
    case Op::clamp:
      require_defined(b <= c, "clamp to an empty range");
      return std::clamp(a, b, c);
    case Op::popcount:
      return std::popcount(pattern);
    case Op::rotate: {
      const Wide shifted = Wide{pattern} << (b & (bits - 1));
      return shifted | shifted >> bits;
    }
    case Op::mul_hi:
      return product() >> bits;
    default:
      throw std::logic_error("not an operation on integers");
  }
}

}  // namespace

Bits compute(Op op, Type from, Scalar to, Bits a, Bits b, Bits c, bool wraps) {
  const Scalar scalar = from.scalar;
  const auto real = [&](Bits bits) { return to_real(scalar, bits); };
  const auto single = [&](Bits bits) { return static_cast<float>(real(bits)); };
  if (op == Op::convert || op == Op::saturate) return convert(scalar, to, a);
  if (op == Op::reinterpret) {
    require_defined(!is_float(scalar) || !std::isnan(real(a)), "the bits of a NaN");
    return wrap(to, a);
  }
  if (is_comparison(op)) {
    const bool holds =
        is_float(scalar) ? compare(op, real(a), real(b)) : compare(op, widen(scalar, a), widen(scalar, b));
    const Bits truth = from.width == 1 ? 1 : ~Bits{0};
    return holds ? truth : 0;
  }
  if (scalar == Scalar::f32) return from_real(to, compute_real(op, single(a), single(b), single(c)));
  if (scalar == Scalar::f64) return from_real(to, compute_real(op, real(a), real(b), real(c)));
  return wrap(
      to, static_cast<Bits>(compute_integer(op, from, widen(scalar, a), widen(scalar, b), widen(scalar, c), wraps)));
}

}  // namespace weft::random
