// Arithmetic on sizes. Those from the application saturate, so that an overflow fails the check that follows.
#pragma once

#include <cstddef>
#include <limits>

namespace weft {

inline constexpr size_t kSaturated = std::numeric_limits<size_t>::max();

constexpr size_t saturating_add(size_t left, size_t right) {
  size_t sum = 0;
  return __builtin_add_overflow(left, right, &sum) ? kSaturated : sum;
}

constexpr size_t saturating_multiply(size_t left, size_t right) {
  size_t product = 0;
  return __builtin_mul_overflow(left, right, &product) ? kSaturated : product;
}

constexpr size_t divide_up(size_t value, size_t divisor) { return value / divisor + (value % divisor == 0 ? 0 : 1); }
constexpr size_t round_up(size_t value, size_t step) { return saturating_multiply(divide_up(value, step), step); }

}  // namespace weft
