// Keeps masks as wide as the values they select while they pass between blocks.
//
// Without mask registers, a comparison gives all ones or all zeros in each element, and blends read the sign bit. The
// code generator sees one block at a time, and would pack an <8 x i1> into 16-bit elements and back at every boundary.
//
//   %m = fcmp ...;  ...;  select %m   =>   %w = sext (fcmp ...);  ...;  select (icmp slt %w, 0)
//
// Where blends read every bit, that comparison would be an instruction, so %w itself is blended with, or reduced.
//
// Needs: no InstCombine afterwards, which would undo it.
#pragma once

#include <llvm/IR/Function.h>

#include "target/target.h"

namespace weft::compiler {

void widen_masks(llvm::Function& function, const target::Target& target);

}  // namespace weft::compiler
