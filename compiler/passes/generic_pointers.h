// Answers which address space a generic pointer is in, for to_global and its relatives.
//
// Where the cast that made the pointer is in sight, the answer is a constant. Otherwise the address is compared with
// the bounds of the thread's local and private memory.
#pragma once

#include <llvm/IR/Function.h>

namespace weft::compiler {

void answer_space_queries(llvm::Function& item);

}  // namespace weft::compiler
