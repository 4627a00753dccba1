#include "compiler/frontend/opaque_types.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

namespace weft::compiler {
namespace {

class PointersForOpaqueTypes final : public llvm::ValueMapTypeRemapper {
 public:
  llvm::Type* remapType(llvm::Type* type) override {
    if (type->isTargetExtTy()) return llvm::PointerType::getUnqual(type->getContext());
    if (!type->isAggregateType() && !type->isFunctionTy()) return type;
    if (llvm::Type* known = replacements_.lookup(type)) return known;
    llvm::Type* replacement = rebuild(type);
    return replacements_[type] = replacement;
  }

  bool changes(llvm::Type* type) { return remapType(type) != type; }

 private:
  llvm::Type* rebuild(llvm::Type* type) {
    const auto parts = llvm::to_vector(llvm::map_range(type->subtypes(), [&](auto* part) { return remapType(part); }));
    if (llvm::equal(parts, type->subtypes())) return type;
    if (type->isArrayTy()) return llvm::ArrayType::get(parts[0], type->getArrayNumElements());
    if (const auto* structure = llvm::dyn_cast<llvm::StructType>(type))
      return llvm::StructType::get(type->getContext(), parts, structure->isPacked());
    return llvm::FunctionType::get(parts[0], llvm::ArrayRef(parts).drop_front(), type->isFunctionVarArg());
  }

  llvm::DenseMap<llvm::Type*, llvm::Type*> replacements_;
};

bool mentions_opaque_type(const llvm::Instruction& instruction, PointersForOpaqueTypes& types) {
  if (const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction))
    return types.changes(variable->getAllocatedType());
  if (const auto* address = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction))
    return types.changes(address->getSourceElementType());
  return types.changes(instruction.getType()) ||
         llvm::any_of(instruction.operands(), [&](const llvm::Use& use) { return types.changes(use->getType()); });
}

// A function's type cannot change, so its body moves to a new one.
void retype(llvm::Function& old, llvm::FunctionType* type) {
  auto* function = llvm::Function::Create(type, old.getLinkage(), old.getAddressSpace());
  old.getParent()->getFunctionList().insert(old.getIterator(), function);
  function->copyAttributesFrom(&old);
  function->copyMetadata(&old, 0);
  function->takeName(&old);
  function->splice(function->end(), &old);
  for (auto [from, to] : llvm::zip(old.args(), function->args())) {
    from.mutateType(to.getType());
    from.replaceAllUsesWith(&to);
  }
  old.replaceAllUsesWith(function);
  old.eraseFromParent();
}

}  // namespace

void replace_opaque_types(llvm::Module& module) {
  PointersForOpaqueTypes types;
  // Found before any type changes, since a change hides the need for it from the value's users.
  std::vector<llvm::Instruction*> instructions;
  for (llvm::Function& function : module)
    for (llvm::Instruction& instruction : llvm::instructions(function))
      if (mentions_opaque_type(instruction, types)) instructions.push_back(&instruction);

  for (llvm::Function& function : llvm::make_early_inc_range(module))
    if (types.changes(function.getFunctionType()))
      retype(function, llvm::cast<llvm::FunctionType>(types.remapType(function.getFunctionType())));

  llvm::ValueToValueMapTy values;
  llvm::ValueMapper mapper(values, llvm::RF_IgnoreMissingLocals | llvm::RF_NoModuleLevelChanges, &types);
  for (llvm::Instruction* instruction : instructions) mapper.remapInstruction(*instruction);
  for (llvm::GlobalVariable& variable : module.globals())
    if (variable.hasInitializer() && types.changes(variable.getValueType()))
      variable.replaceInitializer(mapper.mapConstant(*variable.getInitializer()));
}

}  // namespace weft::compiler
