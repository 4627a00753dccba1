// Wraps a region in the loops over a group's work-items.
//
//   for each row of work-items
//     for (along = 0; along < row_length; along += width) region(...)
//
// Leaves: a function with the region's own parameters and the region inlined. It works out the place of each vector,
// and takes the start of the group's item memory for kItemMemory.
#pragma once

#include <llvm/IR/Function.h>

#include "compiler/passes/entry.h"

namespace weft::compiler {

llvm::Function* wrap_in_item_loops(const Region& region, const EntryPlan& plan);

}  // namespace weft::compiler
