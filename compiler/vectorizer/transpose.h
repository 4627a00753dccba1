// Shuffles between the order of memory, where a work-item's components are adjacent, and one vector for each component.
#pragma once

#include "compiler/vectorizer/lanes.h"

namespace weft::compiler {

// From one value for each lane, scalar or vector, to parts.
Parts rows_to_parts(Lanes& lanes, llvm::ArrayRef<llvm::Value*> rows);

// The reverse. Each row has the given type.
llvm::SmallVector<llvm::Value*, 16> parts_to_rows(Lanes& lanes, const Parts& parts, llvm::Type* type);

// Whether rows of this type are best moved one at a time, even when they are adjacent in memory.
bool transposes_in_blocks(const Lanes& lanes, llvm::Type* type);

}  // namespace weft::compiler
