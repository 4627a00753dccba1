// Finds the integer arguments that would give better code if they were constants.
//
//   id % n,  a[id * n]        much            a division becomes a multiplication, and a step becomes a stride
//   for (k = 0; k < n; ++k)   much if small   the loop can be unrolled
//   a[row * n + id]           a little        neighbouring rows share an address register
//   if (id < n)               nothing
#pragma once

#include <vector>

#include "compiler/analysis/shapes.h"
#include "compiler/compiler.h"

namespace weft::compiler {

// Needs: an item function, and its shapes across a vector.
std::vector<ValuedArgument> find_valued_arguments(const llvm::Function& item, const Shapes& shapes,
                                                  const KernelInfo& kernel);

}  // namespace weft::compiler
