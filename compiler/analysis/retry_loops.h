// Recognises the loop that applies an update by compare-exchange. It goes round again only because another work-item's
// update has succeeded, so it waits for nobody.
//
//   do old = *p; while (atomic_cmpxchg(p, old, old + x) != old);          retries
//   do old = *p & ~1; while (atomic_cmpxchg(p, old, old | 1) != old);     waits: it expects what it may not have read
//   do old = *p; while (old == 0 || atomic_cmpxchg(p, old, 0) != old);    waits: it does not always try
//   do old = *p; while (atomic_cmpxchg(p, old, old | 1) != old || old);   waits: it may go on after a success
//
// Needs: loop-simplify form.
#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

namespace weft::compiler {

bool only_retries(const llvm::Loop& loop, const llvm::DominatorTree& dominators);

}  // namespace weft::compiler
