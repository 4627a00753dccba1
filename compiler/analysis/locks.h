// Finds loops in which a work-item may wait for another: those whose end depends on a signal (signals.h) that they
// receive, unless they only retry (retry_loops.h).
//
//   while (atomic_cmpxchg(lock, 0, 1) != 0) {}
//   while (read_pipe(in, &packet) != 0) {}
//
// A work-item may wait for any that comes before it, so every variant must let those go on.
#pragma once

#include "compiler/analysis/shapes.h"

namespace weft::compiler {

struct SpinWait {
  const llvm::Instruction* read = nullptr;  // Null if no loop waits.
  // The awaited work-item may be in the same vector. It could then not go on until all lanes had left the loop.
  bool blocks_lanes = false;
};

// Code for warps makes all its local memory volatile. There, such a load is no signal if the loop gets on by itself: it
// steps the address, or what the value is compared with, onwards in each turn.
//
// Needs: shapes across a vector.
SpinWait find_spin_wait(llvm::Function& function, const Shapes& shapes, bool in_warps = false);

}  // namespace weft::compiler
