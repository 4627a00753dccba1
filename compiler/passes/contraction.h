// Gives `a * b + c` one meaning for an instruction set, so that every width and variant rounds alike.
//
//   llvm.fmuladd(a, b, c)   =>   llvm.fma(a, b, c)   or, without FMA,   fadd (fmul a, b), c
#pragma once

#include <llvm/IR/Module.h>

#include "target/target.h"

namespace weft::compiler {

void resolve_contraction(llvm::Module& module, const target::Target& target);

}  // namespace weft::compiler
