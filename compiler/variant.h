// Facts about a launch that a kernel's code may rely on. A variant is the compiler's input, the key under which its
// output is kept, and the guard that a launch must satisfy.
#pragma once

#include <compare>
#include <cstdint>
#include <vector>

#include "abi/isa.h"
#include "abi/launch.h"

namespace weft::compiler {

// Which work-items share a vector: neighbours along one dimension, or consecutive linear local ids. Every choice is
// right for every local size, except that a kernel with sub-groups needs `linear`, or `x` where its rows are a whole
// number of sub-groups or there is only one row.
enum class LaneAxis : uint8_t { x, y, z, linear };

// The bits of a scalar value or a sampler, the format of an image, or the size of a buffer.
struct KnownArgument {
  uint32_t index = 0;
  uint64_t bits = 0;

  auto operator<=>(const KnownArgument&) const = default;
};

// The kinds of bug that the code looks for as it runs.
struct Checks {
  bool bounds = false;
  bool races = false;
  bool barriers = false;

  bool any() const { return bounds || races || barriers; }
  auto operator<=>(const Checks&) const = default;
};

inline constexpr uint32_t kMaxWidth = 64;

struct Variant {
  abi::Isa isa = abi::Isa::sse41;
  Checks checks;
  uint32_t width = 0;  // Work-items side by side: a power of two, or 0 for the compiler's choice.
  // The launch is small, so time to compile counts for more than speed. A long kernel then stays scalar.
  bool quick = false;
  // Rows of work-items side by side, where that is possible.
  uint32_t rows = 1;
  // Write past the caches, where that is possible.
  bool streams_output = false;
  LaneAxis lane_axis = LaneAxis::x;
  // A power of two that divides the length of every row along the lane axis.
  uint32_t row_multiple = 1;
  // Global ids, global sizes and the byte size of all memory that the kernel can reach are under 2^31.
  bool compact = false;
  // No two pointer arguments reach the same byte.
  bool disjoint_buffers = false;
  // The local size of every group, in each dimension where it is not 0.
  abi::Extent local_size{};
  std::vector<KnownArgument> known_arguments;

  auto operator<=>(const Variant&) const = default;
};

}  // namespace weft::compiler
