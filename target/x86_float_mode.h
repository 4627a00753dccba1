// The FloatMode of x86-64.
#pragma once

#include <fpu_control.h>
#include <xmmintrin.h>

#include <cfenv>
#include <cstdint>

namespace weft::target {

// Kernels use only SSE, but the routines that they call raise some exceptions in the x87 unit. Its state is slow to
// write, so that is done only where it differs.
class X87Mode {
 public:
  X87Mode() {
    _FPU_GETCW(control_);
    if (control_ != kDefault) _FPU_SETCW(kDefault);
  }
  X87Mode(const X87Mode&) = delete;
  X87Mode& operator=(const X87Mode&) = delete;
  ~X87Mode() {
    if (control_ == kDefault && status() == status_) return;
    std::fenv_t environment;
    std::fegetenv(&environment);
    environment.__control_word = control_;
    environment.__status_word = status_;
    std::fesetenv(&environment);
  }

 private:
  static constexpr fpu_control_t kDefault = _FPU_DEFAULT;

  static uint16_t status() {
    uint16_t word = 0;
    asm volatile("fnstsw %0" : "=a"(word));
    return word;
  }

  fpu_control_t control_ = 0;
  uint16_t status_ = status();
};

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

  X87Mode x87_;
  unsigned saved_;
};

inline void see_new_code() {}

}  // namespace weft::target
