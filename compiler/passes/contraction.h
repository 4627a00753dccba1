// Gives `a * b + c` one meaning for an instruction set, so that every width and variant rounds alike.
//
//   llvm.fmuladd(a, b, c)   =>   llvm.fma(a, b, c)   or, without FMA,   fadd (fmul a, b), c
#pragma once

#include <llvm/IR/Module.h>

#include "abi/isa.h"

namespace weft::compiler {

void resolve_contraction(llvm::Module& module, abi::Isa isa);

// Relaxed math lets the code generator divide by refining an estimate. Without FMA, that misses OpenCL's 2.5 ulp.
void forbid_unfused_estimates(llvm::Module& module, abi::Isa isa);

}  // namespace weft::compiler
