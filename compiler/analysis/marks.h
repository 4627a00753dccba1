// Sets and reads the marks that one pass leaves for another. ir_contract.h lists them.
#pragma once

#include <llvm/IR/CFG.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/ProfDataUtils.h>

#include "compiler/ir_contract.h"
#include "compiler/variant.h"

namespace weft::compiler {

inline void set_mark(llvm::Instruction& instruction, llvm::StringRef name) {
  instruction.setMetadata(name, llvm::MDNode::get(instruction.getContext(), {}));
}

inline bool is_report(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  return call && call->hasFnAttr(mark::kReport);
}

// Whether a branch goes this way so seldom that a whole vector usually does not.
inline bool is_rare_side(const llvm::Instruction& branch, unsigned side) {
  uint64_t if_true = 0;
  uint64_t if_false = 0;
  return branch.getNumSuccessors() == 2 && llvm::extractBranchWeights(branch, if_true, if_false) &&
         (side == 0 ? if_true : if_false) * kMaxWidth < if_true + if_false;
}

// Whether the block's only predecessor seldom comes to it, as with the slow paths of built-in functions.
inline bool is_rare(const llvm::BasicBlock& block) {
  const llvm::BasicBlock* from = block.getSinglePredecessor();
  return from && is_rare_side(*from->getTerminator(), *llvm::succ_begin(from) == &block ? 0 : 1);
}

}  // namespace weft::compiler
