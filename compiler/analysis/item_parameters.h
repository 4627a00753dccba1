// The parameters of an item function (passes/item_function.h) and of its regions, and how they differ between
// work-items.
#pragma once

#include <array>

#include "compiler/analysis/shapes.h"
#include "compiler/variant.h"

namespace weft::compiler {

// Those from kGroupId on come once for each dimension.
enum ItemParameter : unsigned {
  kLaunchRecord,
  kLocalMemory,  // The local arrays that the kernel declares.
  kLocalMemoryBytes,
  kLocalArguments,
  kLocalArgumentBytes,
  kItemMemory,  // Private data, shared by the work-items of one vector.
  kItemMemoryBytes,
  kLane,    // The work-item's place in its vector.
  kAlong,   // Its place along the lane axis, which may lie past the end of the row.
  kAcross,  // Its place in the lower of the other two dimensions,
  kBeyond,  // and in the higher.
  kRowLength,
  kDimensions,
  kGroupId,
  kGroupSize = kGroupId + 3,
  kGroupOrigin = kGroupSize + 3,  // The global id of the group's first work-item.
  kGroupCount = kGroupOrigin + 3,
  kEnqueuedSize = kGroupCount + 3,
  kGlobalSize = kEnqueuedSize + 3,
  kGlobalOffset = kGlobalSize + 3,
  kFirstArgument = kGlobalOffset + 3,
};

// The dimensions that kAlong, kAcross and kBeyond count, unless lanes run over linear ids.
inline std::array<unsigned, 3> dimension_order(LaneAxis axis) {
  if (axis == LaneAxis::y) return {1, 0, 2};
  if (axis == LaneAxis::z) return {2, 0, 1};
  return {0, 1, 2};
}

inline ShapeQuestion across(Scope scope, const llvm::Function& item, const Facts& facts) {
  ShapeQuestion question{scope, llvm::SmallVector<Stride>(item.arg_size(), 0), facts.fits_32_bits,
                         facts.disjoint_buffers};
  llvm::SmallVector<Stride>& strides = question.arguments;
  strides[kLane] = strides[kAlong] = 1;
  if (scope != Scope::vector) strides[kLane] = strides[kItemMemory] = std::nullopt;
  if (scope == Scope::group) strides[kAlong] = strides[kAcross] = strides[kBeyond] = std::nullopt;
  return question;
}

}  // namespace weft::compiler
