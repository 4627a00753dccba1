// Facts about the machine. Each call asks anew.
#pragma once

#include <cstdint>
#include <string>

namespace weft::host {

std::string cpu_name();
uint32_t megahertz();  // 0 if unknown.
uint64_t memory_bytes();
uint64_t last_level_cache_bytes();

}  // namespace weft::host
