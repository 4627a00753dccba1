// Finds loops in which a work-item may wait for another. Lanes in lock step would wait for ever, since the one that
// holds the lock cannot go on until all have left the loop.
//
//   while (atomic_cmpxchg(lock, 0, 1) != 0) {}                                  waits
//   do { old = *p; } while (atomic_cmpxchg(p, old, old + x) != old);            only retries
//   while (read_pipe(in, &packet) != 0) {}                                      waits
#pragma once

#include "compiler/vectorizer/shapes.h"

namespace weft::compiler {

// The read that such a loop waits on, or null.
const llvm::Instruction* find_spin_wait(const Shapes& shapes);

}  // namespace weft::compiler
