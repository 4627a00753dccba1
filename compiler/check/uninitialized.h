// Reports a read of global or private memory that nothing wrote, once its value makes a difference. Kernels often
// compute with such values and then drop the result, so the read only taints its value (taints.h).
//
//   y = 2 * x;  if (i < n) out[i] = y;   =>   y = 2 * x;  if (i < n) { if (taint(x)) report(...);  out[i] = y; }
#pragma once

#include "compiler/check/accesses.h"

namespace weft::compiler {

// Marks the values that printf, image writes and the reductions of groups take, which no check can follow inside them.
// Needs: built-ins not yet linked.
void mark_passed_values(llvm::Module& module);

// Needs: a flat kernel with those marks and the ones of variables.h, and no guards yet.
// Leaves: no marks. Unwritten memory reads as zero.
void check_unwritten_values(CheckBuilder& ir, const KernelAccesses& accesses);

}  // namespace weft::compiler
