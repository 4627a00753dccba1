// Recognises calls to primitives by name.
#pragma once

#include <llvm/IR/Function.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

namespace weft::compiler {

// Empty unless the instruction is a direct call.
inline llvm::StringRef callee_name(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  return call && call->getCalledFunction() ? call->getCalledFunction()->getName() : llvm::StringRef();
}

inline bool calls_prefix(const llvm::Instruction& instruction, llvm::StringRef prefix) {
  return callee_name(instruction).starts_with(prefix);
}

inline llvm::SmallVector<llvm::CallInst*> calls_to(llvm::Function& caller, llvm::StringRef name) {
  llvm::SmallVector<llvm::CallInst*> calls;
  for (llvm::Instruction& instruction : llvm::instructions(caller)) {
    if (callee_name(instruction) == name) calls.push_back(llvm::cast<llvm::CallInst>(&instruction));
  }
  return calls;
}

}  // namespace weft::compiler
