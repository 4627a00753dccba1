// Works addresses out from earlier ones. LLVM does that only for an index that cannot wrap, and ours may.
//
//   a[i] + a[i + 1]                    =>   p = &a[i];  p[0] + p[1]
//   for (k = 0; ...; ++k) a[i + k * n]   =>   p = &a[i];  for (...; p += n) *p
//
// In a 32-bit launch, two accesses to one buffer are under 2^31 bytes apart, so their distance follows from its low 32
// bits, whatever has wrapped. That holds only if both take place.
//
// Needs: a 32-bit launch; for loops, loop-simplify form.  Leaves: the old address arithmetic, dead; no LCSSA.
#pragma once

#include <llvm/IR/PassManager.h>

namespace weft::compiler {

struct StepAddresses : llvm::PassInfoMixin<StepAddresses> {
  bool through_loops = false;  // The second form, which would hide strides from the vectorizer.

  llvm::PreservedAnalyses run(llvm::Function& function, llvm::FunctionAnalysisManager& analyses) const;
};

}  // namespace weft::compiler
