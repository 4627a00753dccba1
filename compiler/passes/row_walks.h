// Unrolls a loop in which each work-item walks along a row of its own, so that each lane can move several elements at
// once (element_runs.h), and shuffles put them in their places.
//
//   for (j = 0; j < n; ++j) sum += a[id * n + j];   =>   for (j = 0; j + 4 <= n; j += 4) { four steps }  and the rest
//
// Needs: an item function with what Shapes needs.  Leaves: no such form.
#pragma once

#include <llvm/Analysis/TargetTransformInfo.h>

#include "compiler/variant.h"

namespace weft::compiler {

class Remarks;

void unroll_row_walks(llvm::Function& item, const Facts& facts, unsigned width, const llvm::TargetTransformInfo& costs,
                      Remarks& remarks);

}  // namespace weft::compiler
