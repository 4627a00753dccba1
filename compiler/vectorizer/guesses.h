// Lets one test confirm the guessed strides of many accesses, such as all the taps of a stencil.
//
// The values that a block's guesses are about move to its top, and the block is split after them. The vectorizer then
// emits what follows twice: once with every guess confirmed, and once with a test at each access.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/BasicBlock.h>

#include "compiler/analysis/shapes.h"
#include "compiler/vectorizer/addresses.h"

namespace weft::compiler {

// For each block, what can be confirmed before it starts.
using BlockGuesses = llvm::DenseMap<const llvm::BasicBlock*, Guesses>;

// Keeps the forms that Shapes needs.
BlockGuesses hoist_guesses(llvm::Function& function, const ShapeQuestion& question, unsigned width);

}  // namespace weft::compiler
