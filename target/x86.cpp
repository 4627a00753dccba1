// The targets of x86-64.
#include <array>

#include "target/target.h"

namespace weft::target {
namespace {

// Each tests what its target adds to the one before.
bool has_sse41() { return __builtin_cpu_supports("sse4.1"); }
bool has_avx() { return __builtin_cpu_supports("avx") && __builtin_cpu_supports("popcnt"); }

bool has_avx2() {
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("f16c") &&
         __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
}

bool has_avx512() {
  return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
         __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512cd");
}

#define WEFT_SSE41 "64bit x87 cmov cx8 sse sse2 sse3 ssse3 sse4.1"
#define WEFT_AVX WEFT_SSE41 " sse4.2 popcnt avx"
// Haswell lacks prefetchw, but takes it for an instruction that does nothing.
#define WEFT_AVX2 WEFT_AVX " avx2 fma f16c bmi bmi2 prfchw"
#define WEFT_AVX512 WEFT_AVX2 " avx512f avx512vl avx512bw avx512dq avx512cd"

// libmvec's AVX forms only call the SSE ones twice, and its AVX-512 forms are other algorithms, of untested accuracy.
constexpr VectorRoutines kLibmvecSse = {"_ZGVbN", "", 16};
constexpr VectorRoutines kLibmvecAvx2 = {"_ZGVdN", "", 32};

// Of SLEEF's routines, these are the deterministic ones, in which lanes are independent.
constexpr auto kTargets = std::to_array<Target>({
    {.name = "sse4.1",
     .features = WEFT_SSE41,
     .runs_here = has_sse41,
     .register_bytes = 16,
     .integer_register_bytes = 16,
     .has_fma = false,
     .has_mask_registers = false,
     .has_half_conversions = false,
     .sleef = {"Sleef_cinz_", "sse4", 16},
     .libmvec = kLibmvecSse},
    {.name = "avx",
     .features = WEFT_AVX,
     .runs_here = has_avx,
     .register_bytes = 32,
     .integer_register_bytes = 16,
     .has_fma = false,
     .has_mask_registers = false,
     .has_half_conversions = false,
     .sleef = {"Sleef_cinz_", "avx", 32},
     .libmvec = kLibmvecSse},
    {.name = "avx2",
     .features = WEFT_AVX2,
     .runs_here = has_avx2,
     .register_bytes = 32,
     .integer_register_bytes = 32,
     .has_fma = true,
     .has_mask_registers = false,
     .has_half_conversions = true,
     .sleef = {"Sleef_finz_", "avx2", 32},
     .libmvec = kLibmvecAvx2},
    {.name = "avx512",
     .features = WEFT_AVX512,
     .runs_here = has_avx512,
     .register_bytes = 64,
     .integer_register_bytes = 64,
     .has_fma = true,
     .has_mask_registers = true,
     .has_half_conversions = true,
     .has_fine_estimates = true,
     .sleef = {"Sleef_finz_", "avx512f", 64},
     .libmvec = kLibmvecAvx2},
});

}  // namespace

std::span<const Target> all() { return kTargets; }

}  // namespace weft::target
