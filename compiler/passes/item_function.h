// Turns a kernel into a function of one work-item that asks nothing of its surroundings.
//
//   kernel(a) { a[get_global_id(0)] = 0; }   =>   item(..., along, ..., origin.x, ..., a) { a[origin.x + along] = 0; }
//
// The work-item functions become arithmetic on added parameters, and what the variant knows becomes constants.
//
// Needs: every primitive in the kernel itself.  Leaves: of the primitives, only barriers and those on lanes.
#pragma once

#include <llvm/IR/Function.h>

#include "compiler/kernel_info.h"
#include "compiler/variant.h"
#include "compiler/vectorizer/shapes.h"

namespace weft::compiler {

// The parameters of an item function and of its regions. Those from kGroupId on come once for each dimension.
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
std::array<unsigned, 3> dimension_order(LaneAxis axis);

// The length of every row of work-items, or 0 if the variant does not know it.
uint64_t known_row_length(const Variant& variant);

// Replaces scalar arguments and samplers whose value the variant knows.
void bind_known_arguments(llvm::Function& kernel, const KernelInfo& info, const Variant& variant);

// Erases the kernel.
llvm::Function* make_item_function(llvm::Function& kernel, const KernelInfo& info, const Variant& variant);

// For an item function or one of its regions.
ShapeQuestion across(Scope scope, const llvm::Function& item, const Variant& variant);

}  // namespace weft::compiler
