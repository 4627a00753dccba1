// Facts about the machine. Each call asks anew.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "abi/isa.h"

namespace weft::core::host {

// Empty below SSE4.1.
std::optional<abi::Isa> best_isa();

std::string cpu_name();
uint32_t megahertz();  // 0 if unknown.
uint64_t memory_bytes();
uint64_t last_level_cache_bytes();

inline constexpr uint32_t kCacheLineBytes = 64;
inline constexpr size_t kPageBytes = 4096;

}  // namespace weft::core::host
