// Finds the values that live across each barrier, and how each is best carried over.
//
// Needs: what Shapes needs, with every barrier last in its block, before a branch to a block of its own.
#pragma once

#include <llvm/IR/Instructions.h>

#include <vector>

#include "compiler/analysis/strides.h"
#include "compiler/variant.h"

namespace weft::compiler {

struct Crossing {
  enum class Way : uint8_t { recomputed, shared, for_each_item };

  llvm::Instruction* value;
  Way way;
  Stride stride;  // From lane to lane.
  // Values kept for each item share a slot where a phi joins them and no barrier has both, which saves a copy.
  unsigned slot = 0;
};

struct Crossings {
  std::vector<Crossing> values;
  std::vector<llvm::SmallVector<unsigned>> at_barrier;  // Indices into `values`.
  // Whether every barrier is reached by all work-items of a group or by none.
  bool items_stay_together = true;
};

Crossings find_crossings(llvm::Function& item, llvm::ArrayRef<llvm::CallInst*> barriers, const Facts& facts);

}  // namespace weft::compiler
