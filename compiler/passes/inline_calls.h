// Flattens a kernel, so that shapes and barriers are seen in one function.
//
// A function stays a call only if it knows nothing of work-items, local memory, atomics or images, and is `noinline` or
// would make the kernel huge. Image formats that the variant knows are filled in on the way, so that the code for other
// formats is never copied.
//
// Needs: linked built-ins, no recursion.  Leaves: every primitive in the kernel itself.
#pragma once

#include <llvm/IR/Function.h>
#include <llvm/Support/Error.h>

#include "compiler/variant.h"

namespace weft::compiler {

// Fails if what must be inlined is more than the compiler takes.
llvm::Error inline_calls(llvm::Function& kernel, const Facts& facts);

// Removes the functions and variables that `root` does not reach, and hides all the others.
void keep_only(llvm::Function& root);

}  // namespace weft::compiler
