// A launch's facts about memory speak of the kernel's arguments and variables. A pointer that the kernel loads, finds
// in a struct or makes from an integer may lead anywhere in the process: into an array of any size, or into another
// argument's buffer.
#pragma once

#include <llvm/IR/Function.h>

#include "compiler/kernel_info.h"
#include "compiler/variant.h"

namespace weft::compiler {

class Remarks;

// If the kernel follows such a pointer, `fits_32_bits` does not hold and no buffer's size is known. `disjoint_buffers`
// stays, since it is only applied to accesses that are traced to an argument.
//
// Needs: a simplified item function.
void drop_facts_for_untraced_pointers(const llvm::Function& item, const KernelInfo& kernel, Facts& facts,
                                      Remarks& remarks);

}  // namespace weft::compiler
