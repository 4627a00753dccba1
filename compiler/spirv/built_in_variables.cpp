#include "compiler/spirv/built_in_variables.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>

#include <array>

#include "compiler/spirv/module.h"

namespace weft::compiler::spirv {
namespace {

enum class Form : uint8_t { size_by_dimension, size, number, ballot };

struct BuiltIn {
  spv::BuiltIn variable;
  llvm::StringLiteral function;
  Form form;
};

constexpr auto kBuiltIns = std::to_array<BuiltIn>({
    {spv::BuiltInGlobalInvocationId, "get_global_id", Form::size_by_dimension},
    {spv::BuiltInGlobalSize, "get_global_size", Form::size_by_dimension},
    {spv::BuiltInGlobalOffset, "get_global_offset", Form::size_by_dimension},
    {spv::BuiltInLocalInvocationId, "get_local_id", Form::size_by_dimension},
    {spv::BuiltInWorkgroupSize, "get_local_size", Form::size_by_dimension},
    {spv::BuiltInEnqueuedWorkgroupSize, "get_enqueued_local_size", Form::size_by_dimension},
    {spv::BuiltInWorkgroupId, "get_group_id", Form::size_by_dimension},
    {spv::BuiltInNumWorkgroups, "get_num_groups", Form::size_by_dimension},
    {spv::BuiltInGlobalLinearId, "get_global_linear_id", Form::size},
    {spv::BuiltInLocalInvocationIndex, "get_local_linear_id", Form::size},
    {spv::BuiltInWorkDim, "get_work_dim", Form::number},
    {spv::BuiltInSubgroupSize, "get_sub_group_size", Form::number},
    {spv::BuiltInSubgroupMaxSize, "get_max_sub_group_size", Form::number},
    {spv::BuiltInNumSubgroups, "get_num_sub_groups", Form::number},
    {spv::BuiltInNumEnqueuedSubgroups, "get_enqueued_num_sub_groups", Form::number},
    {spv::BuiltInSubgroupId, "get_sub_group_id", Form::number},
    {spv::BuiltInSubgroupLocalInvocationId, "get_sub_group_local_id", Form::number},
    {spv::BuiltInSubgroupEqMask, "get_sub_group_eq_mask", Form::ballot},
    {spv::BuiltInSubgroupGeMask, "get_sub_group_ge_mask", Form::ballot},
    {spv::BuiltInSubgroupGtMask, "get_sub_group_gt_mask", Form::ballot},
    {spv::BuiltInSubgroupLeMask, "get_sub_group_le_mask", Form::ballot},
    {spv::BuiltInSubgroupLtMask, "get_sub_group_lt_mask", Form::ballot},
});

unsigned element_count(const llvm::Type* type) {
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  return vector ? vector->getNumElements() : 1;
}

bool fits(const llvm::Type* type, Form form) {
  if (!type->isIntOrIntVectorTy()) return false;
  if (form == Form::size_by_dimension) return element_count(type) == 3;
  return element_count(type) == (form == Form::ballot ? 4 : 1);
}

llvm::Value* ask(llvm::IRBuilder<>& builder, const BuiltIn& built_in, llvm::Type* type) {
  llvm::Module& module = *builder.GetInsertBlock()->getModule();
  const std::string name = ("_Z" + llvm::Twine(built_in.function.size()) + built_in.function).str();
  if (built_in.form != Form::size_by_dimension) {
    llvm::Type* answer = type->getWithNewBitWidth(built_in.form == Form::size ? 64 : 32);
    return builder.CreateZExtOrTrunc(builder.CreateCall(module.getOrInsertFunction(name + "v", answer)), type);
  }
  const auto function = module.getOrInsertFunction(name + "j", builder.getInt64Ty(), builder.getInt32Ty());
  llvm::Value* vector = llvm::Constant::getNullValue(type);
  for (unsigned dimension = 0; dimension < element_count(type); ++dimension) {
    llvm::Value* answer = builder.CreateCall(function, builder.getInt32(dimension));
    vector = builder.CreateInsertElement(vector, builder.CreateZExtOrTrunc(answer, type->getScalarType()), dimension);
  }
  return vector;
}

llvm::Value* make_copy(llvm::Function& function, const llvm::GlobalVariable& variable, const BuiltIn& built_in) {
  llvm::IRBuilder<> builder(&function.getEntryBlock(), function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  llvm::Value* copy = builder.CreateAlloca(variable.getValueType());
  builder.CreateStore(ask(builder, built_in, variable.getValueType()), copy);
  return builder.CreateAddrSpaceCast(copy, variable.getType());
}

}  // namespace

llvm::Error replace_built_in_variable(llvm::GlobalVariable& variable, uint32_t built_in) {
  const auto* found = llvm::find_if(kBuiltIns, [&](const BuiltIn& known) { return known.variable == built_in; });
  const bool is_known = found != kBuiltIns.end() && fits(variable.getValueType(), found->form);
  llvm::convertUsersOfConstantsToInstructions({&variable});
  llvm::DenseMap<llvm::Function*, llvm::Value*> copies;
  for (llvm::Use& use : llvm::make_early_inc_range(variable.uses())) {
    auto* user = llvm::dyn_cast<llvm::Instruction>(use.getUser());
    if (!user || !is_known)
      return llvm::createStringError("the built-in variable " + llvm::Twine(built_in) + " is not supported");
    llvm::Value*& copy = copies[user->getFunction()];
    if (!copy) copy = make_copy(*user->getFunction(), variable, *found);
    use.set(copy);
  }
  variable.eraseFromParent();
  return llvm::Error::success();
}

}  // namespace weft::compiler::spirv
