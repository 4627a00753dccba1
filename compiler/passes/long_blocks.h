// Cuts very long blocks into pieces, since the code generator takes quadratic time over a block.
//
// Needs: no optimisation afterwards, which would join them again.
#pragma once

#include <llvm/IR/Function.h>

namespace weft::compiler {

void cut_long_blocks(llvm::Function& function);

}  // namespace weft::compiler
