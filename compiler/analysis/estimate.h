// The cost model: compares one vector of work-items with the same work-items one at a time, in instructions.
#pragma once

#include <llvm/ADT/SmallVector.h>

#include "compiler/analysis/shapes.h"

namespace weft::compiler {

struct Estimate {
  double scalar = 0;
  double wide = 0;
  double by_lane = 0;  // The part of `wide` that is done one lane at a time.
  llvm::SmallVector<const llvm::Instruction*> done_by_lane;
  // Work-items take different paths, touch scattered memory or have vectors of their own.
  bool is_irregular = false;
  // What the compiler has to get through, in scalar instructions.
  double scalar_size = 0;
  double wide_size = 0;
};

// Needs: shapes across a vector.
Estimate estimate_costs(llvm::Function& item, const Shapes& shapes, unsigned lanes);

unsigned bits_of(const llvm::Value& value, const llvm::DataLayout& layout);

// Whether vector code can call a masked copy of the function (vectorizer/widen.h), and not the function for each lane.
bool has_vector_form(const llvm::Function& function);

}  // namespace weft::compiler
