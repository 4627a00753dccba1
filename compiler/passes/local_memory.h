// Moves local arrays into the memory of the thread that runs the group.
//
//   @tile = addrspace(3) global [64 x float]   =>   getelementptr i8, ptr addrspace(3) %local_memory, i64 256
#pragma once

#include <llvm/IR/Function.h>

#include "compiler/passes/memory_area.h"

namespace weft::compiler {

// Tells LLVM that their addresses differ between threads, so that it puts none in a table of constants.
void mark_local_arrays_by_thread(llvm::Module& module);

MemoryArea place_local_arrays(llvm::Function& item);

// A group runs on one thread, so its atomics on local memory need no lock. Needs: no more vectorizing or blocking,
// since lanes and rows still collide.
void unlock_local_atomics(llvm::Function& function);

}  // namespace weft::compiler
