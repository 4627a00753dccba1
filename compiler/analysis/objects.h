// Which accesses may touch the same memory, even when different work-items make them. LLVM's own analysis speaks of
// one.
#pragma once

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Instructions.h>

#include "compiler/ir_contract.h"

namespace weft::compiler {

// The parameters and variables that an instruction may reach. Null stands for any memory.
inline llvm::SmallVector<const llvm::Value*, 2> objects_of(const llvm::Instruction& access) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&access);
  if (call && !(call->getCalledFunction() && call->getCalledFunction()->isDeclaration())) return {nullptr};
  llvm::SmallVector<const llvm::Value*, 2> objects;
  for (const llvm::Value* operand : access.operand_values()) {
    if (operand->getType()->isPointerTy() && !llvm::isa<llvm::Function>(operand))
      llvm::getUnderlyingObjects(operand, objects, nullptr, /*MaxLookup=*/0);
  }
  if (!llvm::all_of(objects, llvm::IsaPred<llvm::Argument, llvm::AllocaInst, llvm::Constant>)) return {nullptr};
  return objects;
}

inline bool may_overlap(const llvm::Value* one, const llvm::Value* other, bool disjoint_buffers) {
  const auto is_buffer = [](const llvm::Value* object) {
    return llvm::isa<llvm::Argument>(object) && object->getType()->getPointerAddressSpace() == kGlobalSpace;
  };
  return !one || !other || one == other || (!disjoint_buffers && is_buffer(one) && is_buffer(other));
}

}  // namespace weft::compiler
