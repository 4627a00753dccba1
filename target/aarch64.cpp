// The targets of AArch64. SVE would be further ones, with mask registers and a register size for each.
#include <sys/auxv.h>

#include <array>

#include "target/target.h"

namespace weft::target {
namespace {

// Linux's bits of AT_HWCAP, which only an Arm machine's headers name.
enum Capability : unsigned {
  kNeon = 1U << 1,
  kAtomics = 1U << 8,
  kHalves = 1U << 9,
  kVectorHalves = 1U << 10,
  kLightAcquire = 1U << 15,
  kDotProducts = 1U << 20,
};

template <unsigned kNeeded>
bool has() {
  return (getauxval(AT_HWCAP) & kNeeded) == kNeeded;
}

constexpr Target neon(std::string_view name, std::string_view features, bool (*runs_here)(), bool has_dot_products) {
  return {.name = name,
          .features = features,
          .runs_here = runs_here,
          .register_bytes = 16,
          .integer_register_bytes = 16,
          .has_fma = true,
          .has_mask_registers = false,
          .has_half_conversions = true,
          .blends_bits = true,
          .has_memory_operands = false,
          .has_dot_products = has_dot_products,
          .has_structure_moves = true,
          .keeps_memory_order = false,
          .sleef = {"Sleef_finz_", "advsimd", 16}};
}

constexpr auto kTargets = std::to_array<Target>({
    neon("armv8.0", "fp-armv8 neon fix-cortex-a53-835769", has<kNeon>, false),
    neon("armv8.1", "fp-armv8 neon lse", has<kAtomics>, false),
    neon("armv8.2", "fp-armv8 neon lse rcpc fullfp16 dotprod",
         has<kHalves | kVectorHalves | kLightAcquire | kDotProducts>, true),
});

}  // namespace

std::span<const Target> all() { return kTargets; }

}  // namespace weft::target
