// Identifiers that follow from a name, and so are the same in every process.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace weft::core {

using Uuid = std::array<uint8_t, 16>;

// The name's 128-bit FNV-1a hash, marked as a UUID of version 8.
constexpr Uuid uuid_of(std::string_view name) {
  constexpr __uint128_t kPrime = __uint128_t{1} << 88 | 0x13b;
  __uint128_t hash = __uint128_t{0x6c62272e07bb0142} << 64 | 0x62b821756295c58d;
  for (const char letter : name) hash = (hash ^ static_cast<uint8_t>(letter)) * kPrime;
  Uuid uuid{};
  for (uint8_t& byte : uuid) {
    byte = static_cast<uint8_t>(hash);
    hash >>= 8;
  }
  uuid[6] = (uuid[6] & 0x0f) | 0x80;
  uuid[8] = (uuid[8] & 0x3f) | 0x80;
  return uuid;
}

}  // namespace weft::core
