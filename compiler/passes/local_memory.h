// Moves local arrays into the memory of the thread that runs the group.
//
//   @tile = addrspace(3) global [64 x float]   =>   getelementptr i8, ptr addrspace(3) %local_memory, i64 256
#pragma once

#include <llvm/IR/Function.h>

#include "compiler/passes/memory_area.h"

namespace weft::compiler {

MemoryArea place_local_arrays(llvm::Function& item);

// A group runs on one thread, so its atomics on local memory need no lock. Needs: no more vectorizing or blocking,
// since lanes and rows still collide.
void unlock_local_atomics(llvm::Function& function);

}  // namespace weft::compiler
