// Assumes no more than element alignment in buffers. CL_MEM_USE_HOST_PTR memory is used in place, and hosts pass arrays
// that are aligned for a float, but not for the float8 that the kernel reads.
#pragma once

#include <llvm/IR/Function.h>

#include "target/target.h"

namespace weft::compiler {

void relax_buffer_alignment(llvm::Function& function, const target::Target& target);

}  // namespace weft::compiler
