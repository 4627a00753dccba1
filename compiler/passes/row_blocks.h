// Runs several rows of work-items at once, instruction by instruction, so that what they have in common is done once.
//
//   sum += a[row][k] * b[k][col..]   =>   t = b[k][col..];  sum0 += a[row][k] * t;  sum1 += a[row + 1][k] * t;
//
// Where the rows would branch differently, the block starts again and runs them one at a time. So such a branch must
// come before any side effect, and outside loops.
//
// Needs: a region that is widened for this (WidenOptions::is_interleaved), or is to stay scalar; its atomics still
// atomic.
#pragma once

#include <llvm/IR/Function.h>

namespace weft::compiler {

class Remarks;

// Whether the region can be blocked, and has enough in it to gain.
bool suits_row_blocks(llvm::Function& region);

// The new function takes two more parameters: how many rows are left in the group, which may be fewer than `rows`,
// and the distance between the item memory of one row and the next.
llvm::Function* make_row_block(llvm::Function& region, unsigned rows, Remarks& remarks);

}  // namespace weft::compiler
