// Decides how a launch is cut into groups, and which variant of the kernel runs them.
#pragma once

#include <cstdint>

#include "abi/isa.h"
#include "abi/launch.h"
#include "compiler/compiler.h"
#include "compiler/kernel_info.h"
#include "compiler/variant.h"

namespace weft::launch {

// A valid NDRange that is not empty. Unused dimensions have offset 0 and size 1.
struct Range {
  uint32_t dimensions = 1;
  abi::Extent offset{0, 0, 0};
  abi::Extent global_size{1, 1, 1};
  abi::Extent local_size{0, 0, 0};  // Zeros leave the choice to Weft.

  bool operator==(const Range&) const = default;
};

constexpr uint64_t volume(const abi::Extent& extent) { return extent[0] * extent[1] * extent[2]; }

// CL_KERNEL_WORK_GROUP_SIZE.
uint64_t max_group_size(const compiler::KernelInfo& kernel);

// The local size to run with. It is the range's own wherever the kernel could tell the difference.
abi::Extent choose_local_size(const compiler::KernelInfo& kernel, const Range& range, unsigned threads);

// A local size that the application may name, and that runs as the range does without one.
abi::Extent suggest_local_size(const compiler::KernelInfo& kernel, const Range& range, unsigned threads);

// The local size for one variant's code, given a range with the one chosen above.
abi::Extent local_size_for(const compiler::KernelInfo& kernel, const Range& range, const compiler::Variant& variant,
                           const compiler::Freedoms& freedoms);

uint64_t row_length(const abi::Extent& size, compiler::LaneAxis axis);
// For Variant::row_multiple.
uint32_t row_multiple(const abi::Extent& global_size, const abi::Extent& local_size, compiler::LaneAxis axis);

// The general variant, without known arguments. `reachable_bytes` is the size of the largest memory that the kernel
// can reach.
compiler::Variant choose_variant(const compiler::KernelInfo& kernel, const Range& range, const abi::Extent& local_size,
                                 abi::Isa isa, uint64_t reachable_bytes);

}  // namespace weft::launch
