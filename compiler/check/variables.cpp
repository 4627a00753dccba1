#include "compiler/check/variables.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/ir_contract.h"

namespace weft::compiler {

using namespace llvm;

namespace {

StringRef text_of(const MDNode* node) {
  const auto* text = node && node->getNumOperands() == 1 ? dyn_cast_if_present<MDString>(node->getOperand(0)) : nullptr;
  return text ? text->getString() : "";
}

bool is_unwritten(const GlobalVariable& global) { return global.hasMetadata(kVariableName); }

SmallVector<Instruction*, 1> beginnings_of(AllocaInst& variable) {
  SmallVector<Instruction*, 1> beginnings;
  for (User* user : variable.users()) {
    auto* call = dyn_cast<IntrinsicInst>(user);
    if (call && call->getIntrinsicID() == Intrinsic::lifetime_start) beginnings.push_back(call);
  }
  if (beginnings.empty()) beginnings.push_back(&variable);
  return beginnings;
}

void mark_variable(AllocaInst& variable) {
  const uint64_t bytes = variable.getAllocationSize(variable.getDataLayout()).value_or(TypeSize::getZero());
  if (bytes == 0 || bytes > kMaxFollowedBytes || variable.isArrayAllocation()) return;
  LLVMContext& context = variable.getContext();
  Type* type = variable.getAllocatedType();
  const Align alignment = variable.getAlign();
  auto* unwritten =
      new GlobalVariable(*variable.getModule(), type, false, GlobalValue::ExternalLinkage, nullptr, "weft.unwritten");
  unwritten->setAlignment(alignment);
  unwritten->setMetadata(kVariableName, MDNode::get(context, MDString::get(context, name_of(variable))));
  for (Instruction* beginning : beginnings_of(variable)) {
    IRBuilder<> ir(beginning->getNextNode());
    // Clang loads a float3 with its padding.
    if (type->isSingleValueType() && variable.getDataLayout().getTypeStoreSize(type) == bytes) {
      ir.CreateAlignedStore(ir.CreateAlignedLoad(type, unwritten, alignment), &variable, alignment);
    } else {
      ir.CreateMemCpy(&variable, alignment, unwritten, alignment, bytes);
    }
  }
}

}  // namespace

StringRef name_of(AllocaInst& variable) {
  const auto records = findDVRDeclares(&variable);
  return records.empty() ? text_of(variable.getMetadata(kVariableName)) : records.back()->getVariable()->getName();
}

StringRef name_of(const GlobalVariable& unwritten) { return text_of(unwritten.getMetadata(kVariableName)); }

void mark_new_variables(Module& module) {
  SmallVector<AllocaInst*> variables;
  for (Function& function : module) {
    for (Instruction& instruction : instructions(function)) {
      if (auto* variable = dyn_cast<AllocaInst>(&instruction)) variables.push_back(variable);
    }
  }
  for (AllocaInst* variable : variables) mark_variable(*variable);
}

const GlobalVariable* unwritten_source_of(const Value& value) {
  const auto* copy = dyn_cast<MemCpyInst>(&value);
  const auto* load = dyn_cast<LoadInst>(&value);
  if (!copy && !load) return nullptr;
  const Value* source = copy ? copy->getRawSource() : load->getPointerOperand();
  const auto* global = dyn_cast<GlobalVariable>(source->stripInBoundsConstantOffsets());
  return global && is_unwritten(*global) ? global : nullptr;
}

void zero_new_variables(Module& module) {
  for (GlobalVariable& global : module.globals()) {
    if (!is_unwritten(global)) continue;
    global.setInitializer(Constant::getNullValue(global.getValueType()));
    global.setConstant(true);
    global.setLinkage(GlobalValue::PrivateLinkage);
  }
}

}  // namespace weft::compiler
