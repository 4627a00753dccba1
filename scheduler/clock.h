// The clock for every time that Weft measures or reports.
#pragma once

#include <chrono>
#include <cstdint>

namespace weft::scheduler {

inline uint64_t now_nanoseconds() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace weft::scheduler
