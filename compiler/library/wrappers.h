// The bodies that join a program's declarations of built-in functions to the library's functions.
//
//   float2 fract(float2 x, global float2* p)   =>   (float2)(fract(x.s0, &p->s0), fract(x.s1, &p->s1))
#pragma once

#include <llvm/Support/Error.h>

#include "compiler/library/overloads.h"

namespace llvm {
class Function;
}  // namespace llvm

namespace weft::compiler {

// Gives `declaration` a body that calls `callee`, which is `overload.function`. Fails if their types do not fit, as
// when a program declares a built-in function's name with another return type.
llvm::Error define_wrapper(llvm::Function& declaration, llvm::Function& callee, const Overload& overload);

// Inlines the calls to which `wrapper` passes cast pointers, so that their loads, stores and atomics name the
// program's address space again. Needs the callee's body.
void restore_address_spaces(llvm::Function& wrapper);

}  // namespace weft::compiler
