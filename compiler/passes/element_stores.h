// Makes an assignment to some elements of a vector in shared memory write those elements alone. Clang loads the whole
// vector and stores it back, which would undo what other work-items write to the rest.
//
//   store (insertelement (load p), x, i), p   =>   store x, (getelementptr p, i)
//
// Needs: a function of the program before any optimisation, which would move the load away from the store.
#pragma once

#include <llvm/IR/Function.h>

namespace weft::compiler {

void narrow_element_stores(llvm::Function& function);

}  // namespace weft::compiler
