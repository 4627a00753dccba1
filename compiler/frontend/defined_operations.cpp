#include "compiler/frontend/defined_operations.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/passes/defined_results.h"

namespace weft::compiler {
namespace {

using llvm::Instruction;

void guard_divisor(Instruction& division) {
  llvm::IRBuilder<> builder(&division);
  llvm::Value* divisor = division.getOperand(1);
  if (!llvm::isa<llvm::Constant>(divisor)) divisor = builder.CreateFreeze(divisor);
  const auto number = [&](int value) { return llvm::ConstantInt::getSigned(division.getType(), value); };

  // The least integer over -1 traps too. Over 1 it has the same remainder, and the quotient is negated below.
  const bool is_signed = division.getOpcode() == Instruction::SDiv || division.getOpcode() == Instruction::SRem;
  llvm::Value* may_trap = is_signed ? builder.CreateICmpULT(builder.CreateAdd(divisor, number(1)), number(2))
                                    : builder.CreateICmpEQ(divisor, number(0));
  division.setOperand(1, builder.CreateSelect(may_trap, number(1), divisor));
  if (division.getOpcode() != Instruction::SDiv || division.getOperand(1) == divisor) return;

  llvm::Value* quotient = builder.Insert(division.clone());
  llvm::Value* negated = builder.CreateNeg(division.getOperand(0));
  division.replaceAllUsesWith(builder.CreateSelect(builder.CreateICmpEQ(divisor, number(-1)), negated, quotient));
  division.eraseFromParent();
}

void freeze_result(Instruction& conversion) {
  auto* frozen = new llvm::FreezeInst(&conversion, "", std::next(conversion.getIterator()));
  frozen->setDebugLoc(conversion.getDebugLoc());
  conversion.replaceUsesWithIf(frozen, [&](const llvm::Use& use) { return use.getUser() != frozen; });
}

// A function that ends without `return` gives what its result variable holds, so that starts as zero.
void initialise_result(llvm::ReturnInst& exit) {
  auto* load = llvm::dyn_cast_or_null<llvm::LoadInst>(exit.getReturnValue());
  auto* result = load ? llvm::dyn_cast<llvm::AllocaInst>(load->getPointerOperand()) : nullptr;
  if (!result) return;
  llvm::BasicBlock& entry = exit.getFunction()->getEntryBlock();
  if (result->getParent() != &entry || !result->comesBefore(&*entry.getFirstNonPHIOrDbgOrAlloca())) return;
  llvm::IRBuilder<> builder(&entry, entry.getFirstNonPHIOrDbgOrAlloca());
  builder.CreateAlignedStore(llvm::Constant::getNullValue(load->getType()), result, load->getAlign());
}

// Empty assembly only holds back other compilers' optimisers. Each output is the input that it is tied to.
void remove_if_empty(llvm::CallInst& call, const llvm::InlineAsm& assembly) {
  if (!assembly.getAsmString().trim().empty()) return;
  const llvm::InlineAsm::ConstraintInfoVector constraints = assembly.ParseConstraints();
  llvm::SmallVector<llvm::Value*> arguments;  // By constraint.
  unsigned next = 0;
  for (const auto& constraint : constraints)
    arguments.push_back(constraint.hasArg() ? call.getArgOperand(next++) : nullptr);

  llvm::IRBuilder<> builder(&call);
  llvm::Value* result = call.use_empty() ? nullptr : llvm::PoisonValue::get(call.getType());
  unsigned member = 0;
  for (const auto [index, output] : llvm::enumerate(constraints)) {
    if (output.Type != llvm::InlineAsm::isOutput) continue;
    llvm::Value* input = output.hasMatchingInput() ? arguments[output.MatchingInput] : nullptr;
    if (output.isIndirect) {
      if (input) builder.CreateStore(input, arguments[index]);
    } else if (result) {
      if (!input) return;
      const bool has_several = call.getType()->isStructTy();
      llvm::Type* type = has_several ? call.getType()->getStructElementType(member) : call.getType();
      if (type->isIntegerTy() && input->getType()->isIntegerTy()) input = builder.CreateZExtOrTrunc(input, type);
      if (input->getType() != type) return;
      result = has_several ? builder.CreateInsertValue(result, input, member++) : input;
    }
  }
  if (result) call.replaceAllUsesWith(result);
  call.eraseFromParent();
}

// It would end the host's process.
bool is_trap(const llvm::CallInst& call) {
  return call.getIntrinsicID() == llvm::Intrinsic::trap || call.getIntrinsicID() == llvm::Intrinsic::debugtrap;
}

// What one work-item expects says little of a vector of them, and would hide the value from the vectorizer.
bool is_expectation(const llvm::CallInst& call) {
  return call.getIntrinsicID() == llvm::Intrinsic::expect ||
         call.getIntrinsicID() == llvm::Intrinsic::expect_with_probability;
}

}  // namespace

void define_operations(llvm::Function& function) {
  for (Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    // Clang folds 1 / 0 and (int)1e30f to poison as it goes. In these, poison still marks the elements that are not
    // used.
    if (!llvm::isa<llvm::ShuffleVectorInst, llvm::InsertElementInst, llvm::InsertValueInst>(instruction))
      llvm::for_each(instruction.operands(), replace_poison);
    if (instruction.isIntDivRem()) {
      guard_divisor(instruction);
    } else if (llvm::isa<llvm::FPToSIInst, llvm::FPToUIInst>(instruction)) {
      freeze_result(instruction);
    } else if (auto* exit = llvm::dyn_cast<llvm::ReturnInst>(&instruction)) {
      initialise_result(*exit);
    } else if (auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction); call && call->isInlineAsm()) {
      remove_if_empty(*call, *llvm::cast<llvm::InlineAsm>(call->getCalledOperand()));
    } else if (call && is_trap(*call)) {
      call->eraseFromParent();
    } else if (call && is_expectation(*call)) {
      call->replaceAllUsesWith(call->getArgOperand(0));
      call->eraseFromParent();
    }
  }
}

}  // namespace weft::compiler
