// The types that random kernels use, and how their values are held.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

namespace weft::random {

// Each signed type is followed by its unsigned twin.
enum class Scalar : uint8_t { i8, u8, i16, u16, i32, u32, i64, u64, f32, f64 };

enum class Space : uint8_t { none, private_memory, local_memory, global_memory, constant_memory };

constexpr bool is_float(Scalar scalar) { return scalar >= Scalar::f32; }
constexpr bool is_signed(Scalar scalar) { return !is_float(scalar) && static_cast<int>(scalar) % 2 == 0; }

constexpr int bytes_of(Scalar scalar) {
  if (is_float(scalar)) return scalar == Scalar::f32 ? 4 : 8;
  return 1 << (static_cast<int>(scalar) / 2);
}

constexpr int bits_of(Scalar scalar) { return 8 * bytes_of(scalar); }

// The integer types of the same size.
constexpr Scalar signed_twin(Scalar scalar) {
  return static_cast<Scalar>(2 * std::countr_zero(static_cast<unsigned>(bytes_of(scalar))));
}
constexpr Scalar unsigned_twin(Scalar scalar) { return static_cast<Scalar>(static_cast<int>(signed_twin(scalar)) + 1); }

// A scalar or vector or, given a space, a pointer to one.
struct Type {
  Scalar scalar = Scalar::i32;
  int width = 1;
  Space space = Space::none;
  bool read_only = false;

  bool operator==(const Type&) const = default;
  bool is_pointer() const { return space != Space::none; }
  Type pointee() const { return {scalar, width}; }
  // How many scalars an element takes in memory.
  int cells() const { return width == 3 ? 4 : width; }
};

inline constexpr Type kInt = {Scalar::i32};
inline constexpr Type kUint = {Scalar::u32};
inline constexpr Type kSize = {Scalar::u64};

// One component: an integer extended to 64 bits as its type demands, or the bits of a float or double.
using Bits = uint64_t;
using Value = std::array<Bits, 8>;

constexpr Bits wrap(Scalar scalar, Bits bits) {
  const int spare = 64 - bits_of(scalar);
  return is_signed(scalar) ? static_cast<Bits>(static_cast<int64_t>(bits << spare) >> spare) : bits << spare >> spare;
}

constexpr double to_real(Scalar scalar, Bits bits) {
  return scalar == Scalar::f32 ? std::bit_cast<float>(static_cast<uint32_t>(bits)) : std::bit_cast<double>(bits);
}

// Rounds once, to the nearest float or double.
template <typename Number>
constexpr Bits from_real(Scalar scalar, Number number) {
  if (scalar == Scalar::f32) return std::bit_cast<uint32_t>(static_cast<float>(number));
  return std::bit_cast<Bits>(static_cast<double>(number));
}

}  // namespace weft::random
