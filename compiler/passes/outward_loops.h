// Moves a loop outside the work-item loop where that turns long jumps through memory into streams.
//
//   for (i = id; i < n; i += get_global_size(0)) y[i] = x[i];
//
// A GPU runs each iteration for many work-items at once. A barrier at the top of the loop makes us do the same. It is a
// loose one: work-items that have left the loop do not come to it.
//
// Needs: an item function with what Shapes needs, and no sub-group functions or spin waits.
#pragma once

#include <llvm/IR/Function.h>

#include "compiler/variant.h"

namespace weft::compiler {

class Remarks;

// Under a guard, each vector has to look up in every iteration which of its lanes are in the loop, which often costs
// more than the streams gain. So such a loop stays inside, unless `turns` asks for the opposite of each decision.
// Returns whether there was any to make.
bool move_loops_outward(llvm::Function& item, const Facts& facts, bool turns, Remarks& remarks);

}  // namespace weft::compiler
