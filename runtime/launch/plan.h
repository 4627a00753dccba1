// Decides how a launch is cut into groups, and which variant of the kernel runs them.
#pragma once

#include <cstdint>

#include "abi/launch.h"
#include "compiler/compiler.h"
#include "compiler/kernel_info.h"
#include "compiler/variant.h"
#include "target/target.h"

namespace weft::launch {

using abi::volume;

// A valid NDRange that is not empty. Unused dimensions have offset 0 and size 1.
struct Range {
  uint32_t dimensions = 1;
  abi::Extent offset{0, 0, 0};
  abi::Extent global_size{1, 1, 1};
  abi::Extent local_size{0, 0, 0};  // Zeros leave the choice to Weft.

  bool operator==(const Range&) const = default;
};

// CL_KERNEL_WORK_GROUP_SIZE.
uint64_t max_group_size(const compiler::KernelInfo& kernel);

// The local size to run with. It is the range's own wherever the kernel could tell the difference.
abi::Extent choose_local_size(const compiler::KernelInfo& kernel, const Range& range, unsigned threads);

// A local size that the application may name, and that runs as the range does without one.
abi::Extent suggest_local_size(const compiler::KernelInfo& kernel, const Range& range, unsigned threads);

// For Choices::open_axes, given a range with the local size chosen above.
uint8_t open_axes(const compiler::KernelInfo& kernel, const Range& range);

// The tallest groups that local_size_for makes. Their heights, and those of choose_local_size, divide it where they
// can.
inline constexpr uint64_t kTileRows = 64;

// The local size that suits one code best, given a range with the one chosen above.
abi::Extent local_size_for(const compiler::KernelInfo& kernel, const Range& range, const compiler::KernelLayout& layout,
                           unsigned threads);

// What a thread needs to run groups of this size.
uint64_t private_bytes(const compiler::CodeInfo& code, const abi::Extent& local_size);
bool has_room(const compiler::CodeInfo& code, const abi::Extent& local_size);

// The facts and choices that are never dropped. Launches that differ in them share no code. `reachable_bytes` is the
// size of the largest memory that the kernel can reach.
compiler::Variant choose_variant(const compiler::KernelInfo& kernel, const Range& range, const abi::Extent& local_size,
                                 const target::Target& target, uint64_t reachable_bytes);

}  // namespace weft::launch
