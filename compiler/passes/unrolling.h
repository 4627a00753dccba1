// Asks for loops that index a private array to be unrolled in full, so that the array can become registers.
// Declines a `#pragma unroll` that would give huge code, and keeps LLVM from making many copies of barriers.
//
// Needs: rotated loops.  Leaves: `llvm.loop.unroll.full` on them, for LLVM's unroller.
#pragma once

#include <llvm/IR/PassManager.h>

namespace weft::compiler {

struct RequestUnrolling : llvm::PassInfoMixin<RequestUnrolling> {
  static llvm::PreservedAnalyses run(llvm::Function& function, llvm::FunctionAnalysisManager& analyses);
};

}  // namespace weft::compiler
