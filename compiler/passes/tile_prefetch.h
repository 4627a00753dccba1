// Prefetches for groups that work on narrow tiles. Each row of a tile is a cache line or two, far from the next row,
// and the processor follows too few such streams. The tile to the right is nearly always wanted next.
//
//   tile[y][x] = a[row * n + column];   =>   prefetch(&a[row * n + column + 2 * tile width]); ...
//
// Needs: a finished entry, since a prefetch would hinder other passes.
#pragma once

#include <llvm/IR/Function.h>

#include "compiler/variant.h"

namespace weft::compiler {

class Remarks;

void prefetch_next_tiles(llvm::Function& entry, const Variant& variant, unsigned width, Remarks& remarks);

}  // namespace weft::compiler
