// Keeps masks as wide as the values they select while they pass between blocks.
//
// Without mask registers, a comparison gives all ones or all zeros in each element, and blends read the sign bit. The
// code generator sees one block at a time, and would pack an <8 x i1> into 16-bit elements and back at every boundary.
//
//   %m = fcmp ...;  ...;  select %m   =>   %w = sext (fcmp ...);  ...;  select (icmp slt %w, 0)
//
// Needs: no InstCombine afterwards, which would undo it.
#pragma once

#include <llvm/IR/Function.h>

namespace weft::compiler {

void widen_masks(llvm::Function& function);

}  // namespace weft::compiler
