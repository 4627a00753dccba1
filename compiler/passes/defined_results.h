// Gives one result to operations that LLVM would let differ between variants, with the width or with what is constant.
//
//   add nsw a, b              =>   add a, b                 signed integers wrap
//   getelementptr inbounds    =>   getelementptr nusw       a pointer outside its array is still its address
//   shl x, n                  =>   shl x, (n % bits)        so is the index of a vector's element
//   fptosi x to i32           =>   |x| < 2^31 ? fptosi x : -2^31
//   poison in a vector        =>   0                        as in the padding of a float3
//
// It runs as a kernel is compiled, so that it serves source, SPIR-V and the binaries of earlier releases alike.
//
// Needs: a function of the program, before any optimisation.
#pragma once

#include <llvm/IR/Module.h>

namespace weft::compiler {

void define_results(llvm::Function& function);

// By zero, in a constant or in any of its elements.
void replace_poison(llvm::Use& operand);

// Keeps LLVM from loading a variable where the source does not, as it would to avoid a branch. Another work-item may be
// writing it, and a load that all work-items make is taken to give them all one value.
void forbid_invented_races(llvm::Module& module);

}  // namespace weft::compiler
