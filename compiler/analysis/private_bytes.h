// The size of a function's private variables.
#pragma once

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

namespace weft::compiler {

inline uint64_t size_of(const llvm::AllocaInst& variable) {
  return variable.getAllocationSize(variable.getDataLayout()).value_or(llvm::TypeSize::getZero());
}

// With room to align each.
inline uint64_t alloca_bytes(const llvm::Function& function) {
  uint64_t bytes = 0;
  for (const llvm::Instruction& instruction : llvm::instructions(function)) {
    if (const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction))
      bytes += size_of(*variable) + variable->getAlign().value();
  }
  return bytes;
}

}  // namespace weft::compiler
