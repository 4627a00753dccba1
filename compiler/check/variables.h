// Private variables, as reports know them. Where its life begins, each is copied from a global of its own that stands
// for unwritten memory. LLVM carries that copy along as it splits the variable and turns it into SSA values.
//
//   int x;  if (c) x = 1;  use(x);   =>   x0 = load @unwritten.x;  ...  use(phi(x0, 1));
#pragma once

#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

namespace weft::compiler {

// Following the contents of a larger one could take more private memory than a group may have.
inline constexpr uint64_t kMaxFollowedBytes = 32 << 10;

// Each is empty if the name is not known.
llvm::StringRef name_of(llvm::AllocaInst& variable);
llvm::StringRef name_of(const llvm::GlobalVariable& unwritten);

// Needs: built-ins not yet linked.
void mark_new_variables(llvm::Module& module);

// The global, if the value is a load or a copy of unwritten memory.
const llvm::GlobalVariable* unwritten_source_of(const llvm::Value& value);

// Makes those globals ordinary constants of zero.
void zero_new_variables(llvm::Module& module);

}  // namespace weft::compiler
