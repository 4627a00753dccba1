// The clock for every time that Weft measures or reports.
#pragma once

#include <chrono>
#include <cstdint>
#include <ctime>

namespace weft::scheduler {

using Clock = uint64_t (*)();

inline uint64_t now_nanoseconds() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

// Several times cheaper, but it ticks only every few milliseconds.
inline uint64_t coarse_nanoseconds() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
  return time.tv_sec * uint64_t{1'000'000'000} + time.tv_nsec;
}

}  // namespace weft::scheduler
