// The FloatMode of AArch64. It includes nothing, so that a test can compile it on any machine.
#pragma once

namespace weft::target {

// A write to either register stalls the CPU, so each is written only where it differs.
class FloatMode {
 public:
  explicit FloatMode(bool flush_denormals = false) { set_control(flush_denormals ? kFlushDenormals : 0); }
  FloatMode(const FloatMode&) = delete;
  FloatMode& operator=(const FloatMode&) = delete;
  ~FloatMode() {
    set_control(control_);
    if (status() != status_) asm volatile("msr fpsr, %0" : : "r"(status_) : "memory");
  }

 private:
  using Register = unsigned long;

  // With all other bits clear, rounding is to the nearest, nothing traps, and halves keep their denormals.
  static constexpr Register kFlushDenormals = Register{1} << 24;

  static Register control() {
    Register value = 0;
    asm volatile("mrs %0, fpcr" : "=r"(value));
    return value;
  }

  static void set_control(Register value) {
    if (control() != value) asm volatile("msr fpcr, %0" : : "r"(value) : "memory");
  }

  static Register status() {
    Register value = 0;
    asm volatile("mrs %0, fpsr" : "=r"(value) : : "memory");
    return value;
  }

  Register control_ = control();
  Register status_ = status();
};

// Before code that another thread may have written. That thread has cleaned the caches, but not this core's pipeline.
inline void see_new_code() { asm volatile("isb" : : : "memory"); }

}  // namespace weft::target
