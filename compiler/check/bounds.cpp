#include "compiler/check/bounds.h"

#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/analysis/marks.h"

namespace weft::compiler {

using namespace llvm;

namespace {

// An exchange seems to succeed, or its loop would never end.
Value* result_when_skipped(CheckBuilder& ir, Instruction& instruction) {
  Value* result = Constant::getNullValue(instruction.getType());
  auto* exchange = dyn_cast<AtomicCmpXchgInst>(&instruction);
  if (!exchange) return result;
  return ir.CreateInsertValue(ir.CreateInsertValue(result, exchange->getCompareOperand(), 0), ir.getTrue(), 1);
}

// Null for an instruction whose result is not used.
Value* otherwise(CheckBuilder& ir, const Access& access, bool reports) {
  Instruction& instruction = *access.instruction;
  if (!reports) return ir.Insert(instruction.clone());
  Value* is_good = ir.report(abi::Fault::bad_access, access.site, {access.object, access.offset, access.root});
  Value* skipped = instruction.use_empty() ? nullptr : result_when_skipped(ir, instruction);
  if (!access.sources.may_leave_objects) return skipped;

  BasicBlock* before = ir.GetInsertBlock();
  Instruction* copy = nullptr;
  ir.when(ir.CreateIsNotNull(is_good), [&] { copy = ir.Insert(instruction.clone()); });
  if (!skipped) return nullptr;
  PHINode* result = ir.CreatePHI(instruction.getType(), 2);
  result->addIncoming(skipped, before);
  result->addIncoming(copy, copy->getParent());
  return result;
}

}  // namespace

void guard_access(CheckBuilder& ir, const Access& access, bool reports) {
  if (access.fits == ir.getTrue()) return;
  Instruction& instruction = *access.instruction;
  BasicBlock* head = instruction.getParent();
  Instruction* good_end = nullptr;
  Instruction* bad_end = nullptr;
  SplitBlockAndInsertIfThenElse(access.fits, instruction.getIterator(), &good_end, &bad_end,
                                MDBuilder(ir.getContext()).createLikelyBranchWeights());
  set_mark(*head->getTerminator(), mark::kGuard);
  instruction.moveBefore(good_end->getIterator());

  ir.SetInsertPoint(bad_end);
  Value* other = otherwise(ir, access, reports);
  if (instruction.use_empty()) return;
  ir.SetInsertPoint(good_end->getSuccessor(0)->begin());
  PHINode* result = ir.CreatePHI(instruction.getType(), 2);
  instruction.replaceAllUsesWith(result);
  result->addIncoming(&instruction, good_end->getParent());
  result->addIncoming(other, bad_end->getParent());
}

}  // namespace weft::compiler
