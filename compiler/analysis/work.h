// Guesses how much work a kernel does, from the bounds of its loops.
#pragma once

#include <llvm/IR/Function.h>

#include "compiler/variant.h"

namespace weft::compiler {

// The instructions that one work-item runs, if its integer arguments have these values. Needs: an item function, in
// loop-simplify form.
double instructions_run(llvm::Function& item, const ArgumentFacts& values);

}  // namespace weft::compiler
