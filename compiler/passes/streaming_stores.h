// Writes whole vectors past the caches, where the kernel never reads the buffer. That saves fetching lines that are
// about to be overwritten, and pays when the launch's buffers are larger than the caches.
#pragma once

#include <llvm/IR/Function.h>
#include <llvm/IR/Instructions.h>

#include "compiler/passes/barrier_regions.h"
#include "target/target.h"

namespace weft::compiler {

// None if the kernel has a fence or an atomic, since those would not order such stores. Needs: widened regions,
// and their row blocks.
llvm::SmallVector<llvm::StoreInst*> find_streamable_stores(const Regions& regions);

// Whoever runs the store must end with a store fence.
void stream(llvm::StoreInst& store);

// Only an aligned store can be streamed, so each of the others gets a test. Needs: no optimisation afterwards, which
// would merge the two sides into a plain store.
void align_streamed_stores(llvm::Function& function, const target::Target& target);

}  // namespace weft::compiler
