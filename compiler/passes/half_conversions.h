// Converts between half and float with integer operations, for a CPU that has no instruction for it. The code generator
// would call a routine for each element.
//
// Needs: no InstCombine afterwards.  Leaves: no addition, subtraction, multiplication, division or comparison of
// halves.
#pragma once

#include <llvm/IR/Function.h>

namespace weft::compiler {

void expand_half_conversions(llvm::Function& function);

}  // namespace weft::compiler
