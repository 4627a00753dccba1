// Keeps LLVM's loop vectorizer from loops whose counters may wrap at two different widths, as in a[base + (i & 7)].
//
// The vectorizer tests at run time that neither wraps. LLVM 22 takes the wider test to imply the narrower one, and
// drops that.
#pragma once

#include <llvm/IR/PassManager.h>

namespace weft::compiler {

struct KeepMixedWrapsScalar : llvm::PassInfoMixin<KeepMixedWrapsScalar> {
  static llvm::PreservedAnalyses run(llvm::Function& function, llvm::FunctionAnalysisManager& analyses);
};

}  // namespace weft::compiler
