// Gives a scope OpenCL's floating-point state, and then gives the thread its own back, exception flags included.
#pragma once

#include <xmmintrin.h>

namespace weft::core {

class FloatMode {
 public:
  explicit FloatMode(bool flush_denormals = false) : saved_(_mm_getcsr()) {
    _mm_setcsr(flush_denormals ? kNearestWithoutTraps | kFlushDenormals : kNearestWithoutTraps);
  }
  FloatMode(const FloatMode&) = delete;
  FloatMode& operator=(const FloatMode&) = delete;
  ~FloatMode() { _mm_setcsr(saved_); }

 private:
  static constexpr unsigned kNearestWithoutTraps = 0x1f80;
  static constexpr unsigned kFlushDenormals = 0x8040;  // Both results and operands.

  unsigned saved_;
};

}  // namespace weft::core
