#include "compiler/check/flatten.h"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "compiler/check/accesses.h"
#include "compiler/check/check_builder.h"
#include "compiler/check/variables.h"
#include "compiler/ir_contract.h"
#include "compiler/library/library.h"
#include "compiler/passes/inline_calls.h"
#include "compiler/passes/llvm_passes.h"

namespace weft::compiler {

using namespace llvm;

namespace {

// Indices and pointers start as zero, because a check on an undefined value could come out either way.
void promote_scalars(Function& function) {
  SmallVector<AllocaInst*> variables;
  for (Instruction& instruction : function.getEntryBlock()) {
    auto* variable = dyn_cast<AllocaInst>(&instruction);
    if (variable && isAllocaPromotable(variable)) variables.push_back(variable);
  }
  for (AllocaInst* variable : variables) {
    Type* type = variable->getAllocatedType();
    const bool keeps_type = all_of(variable->users(), [&](User* user) {
      return !isa<LoadInst, StoreInst>(user) || getLoadStoreType(user) == type;
    });
    if (keeps_type && type->isIntOrPtrTy()) {
      IRBuilder<>(variable->getNextNode()).CreateStore(Constant::getNullValue(type), variable);
    }
  }
  DominatorTree dominators(function);
  PromoteMemToReg(variables, dominators);
}

// The library makes pointers only into images and other memory of Weft's own, and keeps inside them.
void trust_internals(Function& builtin) {
  for (Instruction& instruction : instructions(builtin)) {
    if (isa<BranchInst, SwitchInst>(instruction)) trust(instruction);
    if (isa<LoadInst, IntToPtrInst>(instruction) && instruction.getType()->isPointerTy() &&
        !(isa<LoadInst>(instruction) && isa<AllocaInst>(instruction.getOperand(0)))) {
      trust(instruction);
    }
  }
}

bool stays_in_private_variable(const Reach& reach) {
  const DataLayout& layout = reach.instruction->getDataLayout();
  APInt offset(64, 0);
  const auto* variable = dyn_cast<AllocaInst>(reach.pointer()->stripAndAccumulateConstantOffsets(layout, offset, true));
  const auto* bytes = dyn_cast<ConstantInt>(reach.bytes());
  return variable && bytes && isAligned(reach.alignment, offset.getZExtValue()) &&
         SaturatingAdd(offset.getZExtValue(), bytes->getZExtValue()) <=
             variable->getAllocationSize(layout).value_or(TypeSize::getZero());
}

// SROA deletes accesses outside a variable and loads whose value it has no use for. So it is shown a call that takes
// the addresses and values of all accesses that are in doubt.
void split_aggregates(Function& kernel, LlvmPasses& llvm_passes) {
  IRBuilder<> ir(kernel.getContext());
  FunctionCallee pin = kernel.getParent()->getOrInsertFunction("weft.pin", FunctionType::get(ir.getVoidTy(), true));
  for (Instruction& instruction : make_early_inc_range(instructions(kernel))) {
    const SmallVector<Reach, 2> reaches = reaches_of(instruction);
    if (unwritten_source_of(instruction) || all_of(reaches, stays_in_private_variable)) continue;
    SmallVector<Value*> pinned;
    for (const Reach& reach : reaches) pinned.push_back(reach.pointer());
    if (isa<LoadInst>(instruction)) pinned.push_back(&instruction);
    ir.SetInsertPoint(instruction.getNextNode());
    ir.CreateCall(pin, pinned);
  }
  llvm_passes.run(kernel, "sroa<preserve-cfg>");
  auto* function = cast<Function>(pin.getCallee());
  while (!function->use_empty()) cast<Instruction>(function->user_back())->eraseFromParent();
  function->eraseFromParent();
}

}  // namespace

Error flatten_for_checks(Function& kernel, const Variant& variant, LlvmPasses& llvm_passes) {
  Module& module = *kernel.getParent();
  for (Function& function : module) {
    if (function.isDeclaration()) continue;
    promote_scalars(function);
    if (&function == &kernel || !function.getName().starts_with(kProgramPrefix)) continue;
    function.removeFnAttr(Attribute::OptimizeNone);
    function.removeFnAttr(Attribute::NoInline);
  }
  if (Error error = link_builtins(module, *variant.target)) return error;
  for (Function& function : module) {
    if (!function.getName().starts_with(kProgramPrefix)) trust_internals(function);
  }
  if (Error error = inline_calls(kernel, variant.facts)) return error;
  removeUnreachableBlocks(kernel);
  split_aggregates(kernel, llvm_passes);
  return Error::success();
}

}  // namespace weft::compiler
