// Other platforms optimise before they look for recursion and undefined names, and programs count on that: a recursion
// that ends at compile time or is a loop, or a function that is only named in a branch which is never taken.
//
//   int f(int n) { return n < 2 ? 1 : n * f(n - 1); }   =>   a loop
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/IR/Module.h>

namespace weft::compiler {

// Simplifies the functions that have such a fault, and inlines them where an argument is constant, within a budget.
// Erases what `roots` then no longer reach. Returns whether there was any such function.
//
// Needs: normalised IR.
bool remove_needless_calls(llvm::Module& module, llvm::ArrayRef<llvm::GlobalValue*> roots);

}  // namespace weft::compiler
