// Moves the private variables that did not become SSA values into the memory of the work-item's vector.
//
// Where the address is never let out, lanes are interleaved, so that the same element of all lanes is one vector:
//
//   a[i]   =>   item_memory + offset + 4 * (i * width + lane)
//
// Any other variable has one whole copy for each lane.  Leaves: no alloca.
#pragma once

#include <llvm/IR/Function.h>

#include "compiler/passes/memory_area.h"

namespace weft::compiler {

class Remarks;

void place_private_variables(llvm::Function& item, unsigned width, MemoryArea& item_memory, Remarks& remarks);

}  // namespace weft::compiler
