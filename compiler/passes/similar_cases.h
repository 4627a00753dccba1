// Makes one block of the cases of a large switch that differ only in numbers, so that lanes need not take each in turn.
//
//   case 0: x = x * 3 + a[4];  case 1: x = x * 7 + a[9];   =>   case 0: m = 3, k = 4;  case 1: m = 7, k = 9;
//                                                               x = x * m + a[k];
//
// Needs: values in registers, and cases as the source has them: folding their constants makes them differ.
// Leaves: phis of constants, of which LLVM makes tables.
#pragma once

#include <llvm/IR/Function.h>

namespace weft::compiler {

// Returns whether it changed anything.
bool merge_similar_cases(llvm::Function& function);

}  // namespace weft::compiler
