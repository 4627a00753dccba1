// The integer functions, with cl_khr_extended_bit_ops and cl_khr_integer_dot_product.
#include "builtins/host_routines.h"
#include "builtins/types.h"

namespace weft::builtins {
namespace {

// Twice as large as T, which is at most 32 bits, and signed if T is.
template <Integer T>
using Wider = __type_pack_element<2 * __builtin_ctz(sizeof(T)) + int{kSigned<T>}, ushort, short, uint, int, ulong, long,
                                  void, void>;

// Vector units multiply only 32 bits by 32.
ulong high_product(ulong x, ulong y) {
  constexpr ulong kLow = 0xffffffff;
  const ulong first = (x >> 32) * (y & kLow) + ((x & kLow) * (y & kLow) >> 32);
  const ulong second = (x & kLow) * (y >> 32) + (first & kLow);
  return (x >> 32) * (y >> 32) + (first >> 32) + (second >> 32);
}

long high_product(long x, long y) { return long(high_product(ulong(x), ulong(y))) - (x < 0 ? y : 0) - (y < 0 ? x : 0); }

template <Integer T>
T low_ones(uint count) {
  return count < kBits<T> ? T((Unsigned<T>{1} << count) - 1) : T(-1);
}

template <Integer Byte>
Vector<Byte, 4> bytes_of(uint word) {
  return {Byte(word), Byte(word >> 8), Byte(word >> 16), Byte(word >> 24)};
}

}  // namespace

template <Integer T>
struct Integers {
  using U = Unsigned<T>;

  static U abs(T x) { return x < 0 ? -U(x) : U(x); }
  static U abs_diff(T x, T y) { return U(greater(x, y)) - U(lesser(x, y)); }
  static T add_sat(T x, T y) { return __builtin_elementwise_add_sat(x, y); }
  static T sub_sat(T x, T y) { return __builtin_elementwise_sub_sat(x, y); }
  static T hadd(T x, T y) { return (x & y) + ((x ^ y) >> 1); }
  static T rhadd(T x, T y) { return (x | y) - ((x ^ y) >> 1); }
  static T clamp(T x, T low, T high) { return limit(x, low, high); }
  static T max(T x, T y) { return greater(x, y); }
  static T min(T x, T y) { return lesser(x, y); }
  static T clz(T x) { return __builtin_clzg(U(x), kBits<T>); }
  static T ctz(T x) { return __builtin_ctzg(U(x), kBits<T>); }
  static T popcount(T x) { return __builtin_elementwise_popcount(x); }
  static T rotate(T x, T count) { return __builtin_elementwise_fshl(x, x, count); }

  static T mul_hi(T x, T y) {
    if constexpr (sizeof(T) == 8) {
      return high_product(x, y);
    } else {
      return Wider<T>(x) * y >> kBits<T>;
    }
  }

  static T mad_hi(T a, T b, T c) { return mul_hi(a, b) + c; }

  static T mad_sat(T a, T b, T c) {
    if constexpr (sizeof(T) == 8) {
      const U low = U(a) * U(b) + U(c);
      const T high = mul_hi(a, b) + T{low < U(c)} - T{c < 0};
      if (high == -T{T(low) < 0}) return low;
      return high < 0 ? kLowest<T> : kHighest<T>;
    } else {
      return limit<Wider<T>>(Wider<T>(a) * b + c, kLowest<T>, kHighest<T>);
    }
  }

  static Wider<T> upsample(T high, U low)
    requires(sizeof(T) < 8)
  {
    return Wider<T>(high) << kBits<T> | low;
  }

  static T bit_reverse(T x) { return __builtin_elementwise_bitreverse(x); }

  // An empty field may start just past the last bit, so shifts are taken modulo the size.
  static T bitfield_insert(T base, T insert, uint offset, uint count) {
    const U field = low_ones<U>(count) << offset % kBits<T>;
    return (base & ~field) | (U(insert) << offset % kBits<T> & field);
  }

  static U bitfield_extract_unsigned(T base, uint offset, uint count) {
    return U(base) >> offset % kBits<T> & low_ones<U>(count);
  }

  static Signed<T> bitfield_extract_signed(T base, uint offset, uint count) {
    const uint spare = (kBits<T> - count) % kBits<T>;
    return Signed<T>(bitfield_extract_unsigned(base, offset, count) << spare) >> spare;
  }
};

WEFT_INTEGERS(WEFT_INSTANTIATE, Integers);

int mul24(int x, int y) { return x * y; }
uint mul24(uint x, uint y) { return x * y; }
int mad24(int a, int b, int c) { return a * b + c; }
uint mad24(uint a, uint b, uint c) { return a * b + c; }

namespace {

int products(auto a, auto b) { return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w; }

template <class A, class B>
uint packed_dot(uint a, uint b) {
  if (Same<A, B> && host::has_dot_products()) return kSigned<A> ? host::signed_dot(a, b) : host::unsigned_dot(a, b);
  return products(bytes_of<A>(a), bytes_of<B>(b));
}

}  // namespace

#define WEFT_DOT_PRODUCTS(A, B, Sum, signs)                                                                      \
  Sum dot(Vector<A, 4> a, Vector<B, 4> b) {                                                                      \
    return Same<A, B> && host::has_dot_products() ? packed_dot<A, B>(as<uint>(a), as<uint>(b)) : products(a, b); \
  }                                                                                                              \
  Sum dot_acc_sat(Vector<A, 4> a, Vector<B, 4> b, Sum sum) { return Integers<Sum>::add_sat(dot(a, b), sum); }    \
  Sum dot_4x8packed_##signs##_##Sum(uint a, uint b) { return packed_dot<A, B>(a, b); }                           \
  Sum dot_acc_sat_4x8packed_##signs##_##Sum(uint a, uint b, Sum sum) {                                           \
    return Integers<Sum>::add_sat(packed_dot<A, B>(a, b), sum);                                                  \
  }

WEFT_DOT_PRODUCTS(uchar, uchar, uint, uu)
WEFT_DOT_PRODUCTS(char, char, int, ss)
WEFT_DOT_PRODUCTS(uchar, char, int, us)
WEFT_DOT_PRODUCTS(char, uchar, int, su)

}  // namespace weft::builtins
