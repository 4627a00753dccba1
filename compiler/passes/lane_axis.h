// Lets lanes run along the dimension in which work-items are neighbours in memory.
//
//   a[get_global_id(0) * n + get_global_id(1)]   =>   lanes along dimension 1
//
// Needs: an item function for LaneAxis::x, with what Shapes needs, whose work-items may run in any order.
#pragma once

#include <llvm/IR/Function.h>

#include "compiler/variant.h"

namespace weft::compiler {

// Returns the axis that the function is for now: x, or one of Choices::open_axes.
LaneAxis choose_lane_axis(llvm::Function& item, const Variant& variant);

}  // namespace weft::compiler
