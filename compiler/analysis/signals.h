// Signals are the accesses through which work-items may order themselves between barriers: atomic or volatile ones to
// memory that they share, and calls to pipes.
#pragma once

#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/Function.h>

namespace weft::compiler {

bool sends_signal(const llvm::Instruction& instruction);
// Only if the result is used.
bool receives_signal(const llvm::Instruction& instruction);

// All that can run after one of `starts` and before the next barrier.
llvm::DenseSet<const llvm::Instruction*> reached_before_barrier(llvm::ArrayRef<const llvm::Instruction*> starts);

// If the function receives any signal, keeps LLVM from moving other accesses across its signals. OpenCL 1.x has only
// relaxed atomics, and locks made of them often lack their fences. No instruction comes of it.
//
// Needs: no load or store to have been moved yet.
void pin_accesses_to_signals(llvm::Function& function);

}  // namespace weft::compiler
