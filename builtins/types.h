// OpenCL C's types in C++, and the lists that instantiate a template for them.
//
// The library exports each function of weft::builtins that is neither inline nor in an unnamed namespace, under its own
// name and parameter types. A struct template is only a way to define functions for many types; its name means nothing.
// compiler/library/overloads.h says which further overloads follow from these, so most are scalar.
#pragma once

#define WEFT_GLOBAL __attribute__((address_space(1)))
#define WEFT_CONSTANT __attribute__((address_space(2)))
#define WEFT_LOCAL __attribute__((address_space(3)))
#define WEFT_GENERIC __attribute__((address_space(4)))

namespace weft::builtins {

using uchar = unsigned char;
using ushort = unsigned short;
using uint = unsigned int;
using ulong = unsigned long;
using half = _Float16;

template <class T, int N>
using Vector = T __attribute__((ext_vector_type(N)));

template <class T>
concept Integer = __is_integral(T);
template <class T>
concept Real = !Integer<T>;
template <class T, class U>
concept Same = __is_same(T, U);

template <class T>
inline constexpr int kBits = 8 * sizeof(T);
template <class T>
inline constexpr bool kSigned = T(-1) < T(0);

// The signed and unsigned integers as large as T.
template <class T>
using Signed = __type_pack_element<__builtin_ctz(sizeof(T)), char, short, int, long>;
template <class T>
using Unsigned = __make_unsigned(Signed<T>);

// The ends of T's range, which for a Real are the infinities.
template <class T>
inline constexpr T kHighest = T(__builtin_inff());
template <Integer T>
inline constexpr T kHighest<T> = T(Unsigned<T>(-1) >> int{kSigned<T>});
template <class T>
inline constexpr T kLowest = -kHighest<T>;
template <Integer T>
inline constexpr T kLowest<T> = T(~kHighest<T>);

template <class To, class From>
constexpr To as(From value) {
  return __builtin_bit_cast(To, value);
}

template <class T>
constexpr Unsigned<T> bits_of(T value) {
  return as<Unsigned<T>>(value);
}

// Each is one instruction, and gives `x` if either is a NaN.
template <class T>
constexpr T lesser(T x, T y) {
  return y < x ? y : x;
}
template <class T>
constexpr T greater(T x, T y) {
  return x < y ? y : x;
}

// A NaN gives `low`.
template <class T>
constexpr T limit(T x, T low, T high) {
  return lesser(high, greater(low, x));
}

}  // namespace weft::builtins

// Each list calls `each(arguments..., member)` for its members.
#define WEFT_NARROW_INTEGERS(each, ...)   \
  each(__VA_ARGS__ __VA_OPT__(, ) char);  \
  each(__VA_ARGS__ __VA_OPT__(, ) uchar); \
  each(__VA_ARGS__ __VA_OPT__(, ) short); \
  each(__VA_ARGS__ __VA_OPT__(, ) ushort)
#define WEFT_WIDE_INTEGERS(each, ...)    \
  each(__VA_ARGS__ __VA_OPT__(, ) int);  \
  each(__VA_ARGS__ __VA_OPT__(, ) uint); \
  each(__VA_ARGS__ __VA_OPT__(, ) long); \
  each(__VA_ARGS__ __VA_OPT__(, ) ulong)
#define WEFT_INTEGERS(each, ...)           \
  WEFT_NARROW_INTEGERS(each, __VA_ARGS__); \
  WEFT_WIDE_INTEGERS(each, __VA_ARGS__)
#define WEFT_FLOAT_AND_DOUBLE(each, ...)  \
  each(__VA_ARGS__ __VA_OPT__(, ) float); \
  each(__VA_ARGS__ __VA_OPT__(, ) double)
#define WEFT_SCALARS(each, ...)          \
  WEFT_INTEGERS(each, __VA_ARGS__);      \
  each(__VA_ARGS__ __VA_OPT__(, ) half); \
  WEFT_FLOAT_AND_DOUBLE(each, __VA_ARGS__)
#define WEFT_WIDTHS(each, ...)        \
  each(__VA_ARGS__ __VA_OPT__(, ) 2); \
  each(__VA_ARGS__ __VA_OPT__(, ) 3); \
  each(__VA_ARGS__ __VA_OPT__(, ) 4); \
  each(__VA_ARGS__ __VA_OPT__(, ) 8); \
  each(__VA_ARGS__ __VA_OPT__(, ) 16)

// Intel's block functions: `one(suffix, type)`, and `several(suffix, type, count)`.
#define WEFT_BLOCK_COUNTS(one, several, ...) \
  one(__VA_ARGS__) several(__VA_ARGS__, 2) several(__VA_ARGS__, 4) several(__VA_ARGS__, 8) several(__VA_ARGS__, 16)
#define WEFT_BLOCK_FORMS(...)                 \
  WEFT_BLOCK_COUNTS(__VA_ARGS__, , uint)      \
  WEFT_BLOCK_COUNTS(__VA_ARGS__, _uc, uchar)  \
  WEFT_BLOCK_COUNTS(__VA_ARGS__, _us, ushort) \
  WEFT_BLOCK_COUNTS(__VA_ARGS__, _ui, uint)   \
  WEFT_BLOCK_COUNTS(__VA_ARGS__, _ul, ulong)

#define WEFT_INSTANTIATE(Functions, ...) template struct Functions<__VA_ARGS__>
#define WEFT_INSTANTIATE_WIDTHS(Functions, T) WEFT_WIDTHS(WEFT_INSTANTIATE, Functions, T)
