// Emits the counting loops around a kernel.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace weft::compiler {

using LoopValues = llvm::SmallVector<llvm::Value*, 4>;

inline llvm::BasicBlock* new_block(llvm::IRBuilderBase& ir, const llvm::Twine& name) {
  return llvm::BasicBlock::Create(ir.getContext(), name, ir.GetInsertBlock()->getParent());
}

// A loop that runs at least once. `step` replaces the variables' values by their next ones, and gives whether to go on.
inline void repeat(llvm::IRBuilderBase& ir, const llvm::Twine& name, const LoopValues& initial,
                   llvm::function_ref<llvm::Value*(LoopValues&)> step) {
  llvm::BasicBlock* before = ir.GetInsertBlock();
  llvm::BasicBlock* head = new_block(ir, name);
  ir.CreateBr(head);
  ir.SetInsertPoint(head);
  LoopValues values;
  for (llvm::Value* start : initial) {
    llvm::PHINode* phi = ir.CreatePHI(start->getType(), 2);
    phi->addIncoming(start, before);
    values.push_back(phi);
  }
  llvm::Value* again = step(values);
  for (const auto [phi, next] : llvm::zip_equal(head->phis(), values)) phi.addIncoming(next, ir.GetInsertBlock());
  llvm::BasicBlock* after = new_block(ir, name + ".done");
  ir.CreateCondBr(again, head, after);
  ir.SetInsertPoint(after);
}

// For counters, which never wrap.
inline llvm::Value* plus(llvm::IRBuilderBase& ir, llvm::Value* value, uint64_t step) {
  return ir.CreateAdd(value, llvm::ConstantInt::get(value->getType(), step), "", true, true);
}

inline llvm::Value* byte_at(llvm::IRBuilderBase& ir, llvm::Value* base, uint64_t offset) {
  return ir.CreateConstInBoundsGEP1_64(ir.getInt8Ty(), base, offset);
}

// Counts on in a mixed radix, lowest digit first. The last digit has no limit.
inline void count_on(llvm::IRBuilderBase& ir, llvm::MutableArrayRef<llvm::Value*> digits,
                     llvm::ArrayRef<llvm::Value*> limits, unsigned step = 1) {
  llvm::Value* carry = llvm::ConstantInt::get(digits.front()->getType(), step);
  for (auto [index, digit] : llvm::enumerate(digits)) {
    digit = ir.CreateAdd(digit, ir.CreateZExt(carry, digit->getType()), "", true, true);
    if (index == limits.size()) return;
    carry = ir.CreateICmpUGE(digit, limits[index]);
    digit = ir.CreateSelect(carry, llvm::Constant::getNullValue(digit->getType()), digit);
  }
}

}  // namespace weft::compiler
