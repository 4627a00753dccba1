// Finds the bytes that the source means by an access. For `v[i].x` Clang loads the whole vector.
#pragma once

#include <llvm/ADT/SmallVector.h>

#include "compiler/check/accesses.h"

namespace weft::compiler {

struct Piece {
  uint64_t offset;
  uint64_t bytes;
};

// Empty also where the length is not a constant.
llvm::SmallVector<Piece, 1> pieces_of(const Reach& reach);

}  // namespace weft::compiler
