// The instruction sets that Weft emits.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace weft::abi {

// Each includes those before it. avx includes POPCNT; avx2 includes FMA, F16C, BMI and BMI2; avx512 is F, VL, BW, DQ
// and CD.
enum class Isa : uint8_t { sse41, avx, avx2, avx512 };

inline constexpr std::array<std::string_view, 4> kIsaNames = {"sse4.1", "avx", "avx2", "avx512"};

constexpr std::string_view isa_name(Isa isa) { return kIsaNames[static_cast<size_t>(isa)]; }
constexpr bool has_fma(Isa isa) { return isa >= Isa::avx2; }

constexpr unsigned vector_bytes(Isa isa) {
  if (isa == Isa::sse41) return 16;
  return isa == Isa::avx512 ? 64 : 32;
}

// Of 32 bits each.
constexpr unsigned register_lanes(Isa isa) { return vector_bytes(isa) / 4; }

}  // namespace weft::abi
