#include "runtime/launch/plan.h"

#include <algorithm>
#include <bit>

#include "runtime/base/arithmetic.h"
#include "runtime/base/settings.h"
#include "target/capabilities.h"

namespace weft::launch {
namespace {

using compiler::KernelInfo;
using compiler::kLimitOf32Bits;
using compiler::LaneAxis;

// Enough groups for stealing to even out the threads.
constexpr uint64_t kGroupsPerThread = 8;
constexpr uint64_t kLongRowsPerThread = 2;
// A kernel that leaves its local size open, yet looks at it, was written for the sizes that GPUs choose.
constexpr uint64_t kUsualGroupSize = 256;
// A row this long fills a vector well enough.
constexpr uint64_t kLongRow = 8;

// A power of two. Having a group for every thread counts most, then whole vectors, then groups to steal.
uint64_t ideal_group_size(uint64_t items, unsigned threads, uint64_t width = compiler::kMaxWidth,
                          uint64_t groups = kGroupsPerThread) {
  const uint64_t per_thread = divide_up(items, threads);
  const uint64_t wanted = std::max(per_thread / groups, std::min(per_thread, width));
  return std::bit_floor(std::min<uint64_t>(wanted, target::kMaxGroupSize));
}

// The longest rows that `budget` work-items allow. The last group of a dimension may be smaller.
abi::Extent longest_rows(const abi::Extent& global_size, uint64_t budget) {
  if (budget <= global_size[0]) return {budget, 1, 1};
  abi::Extent local_size{};
  for (size_t axis = 0; axis < local_size.size(); ++axis) {
    local_size[axis] =
        std::min(global_size[axis], axis == 0 || global_size[axis] <= budget ? budget : std::bit_floor(budget));
    budget /= local_size[axis];
  }
  return local_size;
}

// The largest divisor up to `limit`. One that is whole vectors wins over a larger one.
uint64_t best_divisor(uint64_t size, uint64_t limit) {
  if (size <= limit) return size;
  const uint64_t step = size % kLongRow == 0 && limit >= kLongRow ? kLongRow : 1;
  uint64_t divisor = limit / step * step;
  while (size % divisor != 0) divisor -= step;
  return divisor;
}

abi::Extent equal_groups(const abi::Extent& global_size, uint64_t budget) {
  abi::Extent local_size{};
  for (size_t axis = 0; axis < local_size.size(); ++axis) {
    local_size[axis] = best_divisor(global_size[axis], budget);
    budget /= local_size[axis];
  }
  return local_size;
}

LaneAxis choose_lane_axis(const KernelInfo& kernel, const abi::Extent& global_size, const abi::Extent& local_size) {
  if (local_size[1] == 1 && local_size[2] == 1) return LaneAxis::x;
  if (kernel.sub_group_size != 0) {
    // The rows of a smaller last group count too.
    const bool whole = local_size[0] % kernel.sub_group_size == 0 && global_size[0] % kernel.sub_group_size == 0;
    return whole ? LaneAxis::x : LaneAxis::linear;
  }
  if (local_size[0] >= kLongRow) return LaneAxis::x;
  if (local_size[0] == 1 && local_size[1] >= kLongRow) return LaneAxis::y;
  if (local_size[0] == 1 && local_size[1] == 1 && local_size[2] >= kLongRow) return LaneAxis::z;
  return LaneAxis::linear;
}

compiler::Warps wanted_warps() {
  if (settings().width != 0) return compiler::Warps::never;
  return settings().pose_as_gpu ? compiler::Warps::with_local_memory : compiler::Warps::where_expected;
}

bool fits_32_bits(const Range& range, uint64_t reachable_bytes) {
  for (size_t axis = 0; axis < range.dimensions; ++axis) {
    if (range.offset[axis] + range.global_size[axis] >= kLimitOf32Bits) return false;
  }
  return reachable_bytes < kLimitOf32Bits;
}

}  // namespace

uint64_t max_group_size(const KernelInfo& kernel) {
  if (kernel.required_local_size[0] != 0) {
    return std::min<uint64_t>(volume(kernel.required_local_size), target::kMaxGroupSize);
  }
  // Only across a barrier does a whole group's private memory exist at once. Half is left for the compiler's own use.
  if (!kernel.uses_barriers || kernel.private_bytes == 0) return target::kMaxGroupSize;
  const uint64_t fitting = target::kMaxPrivateBytesPerThread / 2 / kernel.private_bytes;
  return std::bit_floor(std::clamp<uint64_t>(fitting, 1, target::kMaxGroupSize));
}

abi::Extent choose_local_size(const KernelInfo& kernel, const Range& range, unsigned threads) {
  const uint64_t items = volume(range.global_size);
  if (!kernel.observes_group) return longest_rows(range.global_size, ideal_group_size(items, threads));
  if (range.local_size[0] != 0) return range.local_size;

  const uint64_t wanted =
      items <= kUsualGroupSize ? items : std::min(ideal_group_size(items, threads), kUsualGroupSize);
  const uint64_t budget = std::min(wanted, max_group_size(kernel));
  const abi::Extent equal = equal_groups(range.global_size, budget);
  const bool too_small = volume(equal) < std::min(budget, kLongRow);
  return too_small && !kernel.requires_uniform_groups ? longest_rows(range.global_size, budget) : equal;
}

abi::Extent suggest_local_size(const KernelInfo& kernel, const Range& range, unsigned threads) {
  // A kernel that cannot tell gets groups that need not divide the range. Whatever is named, it gets those.
  KernelInfo observant = kernel;
  observant.observes_group = true;
  return choose_local_size(observant, range, threads);
}

uint8_t open_axes(const KernelInfo& kernel, const Range& range) {
  const abi::Extent& size = kernel.observes_group ? range.local_size : range.global_size;
  return (size[1] >= kLongRow ? axis_bit(LaneAxis::y) : 0) | (size[2] >= kLongRow ? axis_bit(LaneAxis::z) : 0);
}

abi::Extent local_size_for(const KernelInfo& kernel, const Range& range, const compiler::KernelLayout& layout,
                           unsigned threads) {
  const uint64_t merged = layout.merged_group_size;
  if (merged == 0 && (kernel.observes_group || layout.lane_axis == LaneAxis::linear)) return range.local_size;
  const uint64_t items = std::max(ideal_group_size(volume(range.global_size), threads, layout.width * layout.rows,
                                                   layout.gains_from_long_rows ? kLongRowsPerThread : kGroupsPerThread),
                                  merged);
  if (layout.lane_axis == LaneAxis::y || layout.lane_axis == LaneAxis::z) {
    const auto along = static_cast<size_t>(layout.lane_axis);
    abi::Extent size = range.global_size;
    std::rotate(size.begin(), size.begin() + along, size.begin() + along + 1);
    size = longest_rows(size, items);
    std::rotate(size.begin(), size.begin() + 1, size.begin() + along + 1);
    return size;
  }
  const abi::Extent flat = longest_rows(range.global_size, items);
  if (layout.rows == 1) return flat;
  // Rows that run together share what they load. In a tall tile, so does each block of rows with the next.
  const uint64_t columns = std::min<uint64_t>(flat[0], compiler::kMaxWidth);
  const uint64_t height = std::min(std::bit_floor(volume(flat) / columns), kTileRows);
  return {columns, std::min(std::max<uint64_t>(height / layout.rows, 1) * layout.rows, range.global_size[1]), 1};
}

uint64_t private_bytes(const compiler::CodeInfo& code, const abi::Extent& local_size) {
  return code.layout.scratch_bytes(local_size) + code.layout.stack_bytes;
}

bool has_room(const compiler::CodeInfo& code, const abi::Extent& local_size) {
  return private_bytes(code, local_size) <= target::kMaxPrivateBytesPerThread;
}

compiler::Variant choose_variant(const KernelInfo& kernel, const Range& range, const abi::Extent& local_size,
                                 const target::Target& target, uint64_t reachable_bytes) {
  const LaneAxis axis = choose_lane_axis(kernel, range.global_size, local_size);
  return {.target = &target,
          .facts = {.fits_32_bits = fits_32_bits(range, reachable_bytes),
                    .local_size = {volume(local_size) == 1 ? 1U : 0U, 0, 0}},
          .choices = {.lane_axis = axis, .width = settings().width, .scalar_only = settings().scalar_only},
          .warps = wanted_warps()};
}

}  // namespace weft::launch
