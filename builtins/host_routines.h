// Math that kernels call in the host's libraries. compiler/library/host_routines.cpp says where each comes from.
#pragma once

namespace weft::builtins::host {

#define WEFT_UNARY_ROUTINE(name)                                           \
  [[gnu::const]] float name(float x) asm("__weft_lanewise_" #name "_f32"); \
  [[gnu::const]] double name(double x) asm("__weft_lanewise_" #name "_f64")
#define WEFT_BINARY_ROUTINE(name)                                                   \
  [[gnu::const]] float name(float x, float y) asm("__weft_lanewise_" #name "_f32"); \
  [[gnu::const]] double name(double x, double y) asm("__weft_lanewise_" #name "_f64")

WEFT_UNARY_ROUTINE(cbrt);
WEFT_UNARY_ROUTINE(cos);
WEFT_UNARY_ROUTINE(exp10);
WEFT_UNARY_ROUTINE(expm1);
WEFT_UNARY_ROUTINE(lgamma);
WEFT_UNARY_ROUTINE(log);
WEFT_UNARY_ROUTINE(log10);
WEFT_UNARY_ROUTINE(log2);
WEFT_UNARY_ROUTINE(sin);
WEFT_UNARY_ROUTINE(tan);
WEFT_UNARY_ROUTINE(tgamma);
WEFT_BINARY_ROUTINE(fmod);
WEFT_BINARY_ROUTINE(hypot);
WEFT_BINARY_ROUTINE(pow);
WEFT_BINARY_ROUTINE(remainder);

[[gnu::const]] float ldexp(float x, int exponent) asm("__weft_lanewise_ldexp_f32");
[[gnu::const]] double ldexp(double x, int exponent) asm("__weft_lanewise_ldexp_f64");

// Not a call, but the CPU's own estimate: at least 11 bits. Denormals may count as zero.
[[gnu::const]] float rsqrt_estimate(float x) asm("__weft_lanewise_rsqrt_estimate_f32");
// One of 14 bits. Needs has_fine_estimates().
WEFT_UNARY_ROUTINE(fine_rsqrt_estimate);

// Of the four bytes of each. They need has_dot_products(), which linking makes a constant.
[[gnu::const]] bool has_dot_products() asm("__weft_has_dot_products");
[[gnu::const]] unsigned signed_dot(unsigned a, unsigned b) asm("__weft_lanewise_signed_dot_i32");
[[gnu::const]] unsigned unsigned_dot(unsigned a, unsigned b) asm("__weft_lanewise_unsigned_dot_i32");

}  // namespace weft::builtins::host
