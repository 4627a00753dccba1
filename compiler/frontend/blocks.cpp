#include "compiler/frontend/blocks.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

#include <array>
#include <optional>

#include "abi/device_calls.h"
#include "abi/launch.h"
#include "compiler/frontend/checks.h"
#include "compiler/frontend/normalise.h"
#include "compiler/ir_contract.h"

namespace weft::compiler {
namespace {

// The literal follows the wrapper.
constexpr auto kWrapperOperands = std::to_array<std::pair<llvm::StringLiteral, unsigned>>({
    {"__enqueue_kernel_basic", 3},
    {"__enqueue_kernel_varargs", 3},
    {"__enqueue_kernel_basic_events", 6},
    {"__enqueue_kernel_events_varargs", 6},
    {"__get_kernel_work_group_size_impl", 0},
    {"__get_kernel_preferred_work_group_size_multiple_impl", 0},
    {"__get_kernel_sub_group_count_for_ndrange_impl", 1},
    {"__get_kernel_max_sub_group_size_for_ndrange_impl", 1},
});

struct Literal {
  uint64_t bytes = 0;
  llvm::Align alignment;
};

// The operands that name a block's wrapper.
std::vector<llvm::Use*> block_uses(llvm::Module& module) {
  std::vector<llvm::Use*> uses;
  for (const auto& [name, operand] : kWrapperOperands) {
    llvm::Function* function = module.getFunction(name);
    if (!function || !function->isDeclaration()) continue;
    for (llvm::User* user : function->users()) {
      auto* call = llvm::dyn_cast<llvm::CallInst>(user);
      if (call && call->arg_size() > operand + 1) uses.push_back(&call->getArgOperandUse(operand));
    }
  }
  return uses;
}

// Null if it is something else, which takes a program that declares one of the functions above itself.
llvm::Function* wrapper_of(const llvm::Use& use) {
  auto* wrapper = llvm::dyn_cast<llvm::Function>(use.get()->stripPointerCasts());
  if (!wrapper || wrapper->isDeclaration() || wrapper->arg_empty() || !wrapper->getReturnType()->isVoidTy())
    return nullptr;
  const auto fits = [](const llvm::Argument& argument) {
    const llvm::Type* type = argument.getType();
    return type->isPointerTy() && (argument.getArgNo() == 0 || type->getPointerAddressSpace() == kLocalSpace);
  };
  return llvm::all_of(wrapper->args(), fits) ? wrapper : nullptr;
}

std::optional<Literal> literal_of(const llvm::Use& use) {
  const auto& call = *llvm::cast<llvm::CallInst>(use.getUser());
  const llvm::DataLayout& layout = call.getDataLayout();
  const llvm::Value* literal = call.getArgOperand(use.getOperandNo() + 1)->stripPointerCasts();
  llvm::Type* type = nullptr;
  if (const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(literal)) type = variable->getAllocatedType();
  if (const auto* constant = llvm::dyn_cast<llvm::GlobalVariable>(literal)) type = constant->getValueType();
  if (!type) return std::nullopt;
  return Literal{layout.getTypeAllocSize(type),
                 std::min(literal->getPointerAlignment(layout), llvm::Align(abi::kMaxAlignment))};
}

void hide_reason(llvm::CallInst& call) {
  llvm::IRBuilder<> builder(call.getNextNode());
  llvm::Value* enqueued = builder.CreateIsNull(&call);
  llvm::Value* result = builder.CreateSelect(enqueued, builder.getInt32(abi::kEnqueued),
                                             llvm::ConstantInt::getSigned(call.getType(), abi::kEnqueueFailure));
  call.replaceUsesWithIf(result, [&](const llvm::Use& use) { return use.getUser() != enqueued; });
}

bool enqueues(const llvm::Function& function) {
  return function.isDeclaration() && function.getReturnType()->isIntegerTy(32) &&
         (function.getName().starts_with("__enqueue_kernel_") || function.getName().starts_with("_Z14enqueue_marker"));
}

// Without a debug record, which Clang gives no wrapper, a function would lose the lines of what is inlined into it.
void take_place_of_callee(llvm::Function& function) {
  const llvm::DISubprogram* original = nullptr;
  for (const llvm::Instruction& instruction : llvm::instructions(function)) {
    const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    if (call && call->getCalledFunction() && !original) original = call->getCalledFunction()->getSubprogram();
  }
  if (!original) return;
  llvm::TempDISubprogram copy = original->clone();
  copy->replaceRetainedNodes(nullptr);
  llvm::DISubprogram* record = llvm::MDNode::replaceWithDistinct(std::move(copy));
  function.setSubprogram(record);
  for (llvm::Instruction& instruction : llvm::instructions(function))
    instruction.setDebugLoc(llvm::DILocation::get(function.getContext(), record->getLine(), 0, record));
}

llvm::Function* make_kernel(llvm::Function& wrapper, const Literal& literal) {
  llvm::LLVMContext& context = wrapper.getContext();
  llvm::SmallVector<llvm::Type*> parameters(wrapper.getFunctionType()->params());
  parameters[0] = llvm::PointerType::get(context, kPrivateSpace);
  auto* kernel = llvm::Function::Create(
      llvm::FunctionType::get(wrapper.getReturnType(), parameters, false), llvm::GlobalValue::ExternalLinkage,
      kProgramPrefix + "<" + wrapper.getName().drop_front(kProgramPrefix.size()) + ">", wrapper.getParent());
  kernel->addFnAttrs(llvm::AttrBuilder(context, wrapper.getAttributes().getFnAttrs()).addAttribute(kKernelAttribute));
  kernel->addParamAttrs(0, llvm::AttrBuilder(context)
                               .addByValAttr(llvm::ArrayType::get(llvm::Type::getInt8Ty(context), literal.bytes))
                               .addAlignmentAttr(literal.alignment));
  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(context, "", kernel));
  llvm::SmallVector<llvm::Value*> arguments(llvm::make_pointer_range(kernel->args()));
  arguments[0] = builder.CreateAddrSpaceCast(arguments[0], wrapper.getArg(0)->getType());
  builder.CreateCall(&wrapper, arguments);
  builder.CreateRetVoid();
  if (!wrapper.getSubprogram()) take_place_of_callee(wrapper);
  take_place_of_callee(*kernel);
  return kernel;
}

}  // namespace

void normalise_blocks(llvm::Module& module, const BuildOptions& options) {
  const bool is_uniform = llvm::is_contained(options.clang_arguments, "-cl-uniform-work-group-size");
  llvm::SmallPtrSet<const llvm::Function*, 8> wrappers;
  for (const llvm::Use* use : block_uses(module)) {
    llvm::Function* wrapper = wrapper_of(*use);
    if (!wrapper) continue;
    wrappers.insert(wrapper);
    wrapper->setLinkage(llvm::GlobalValue::InternalLinkage);
    wrapper->removeFnAttr(kKernelAttribute);
    wrapper->addFnAttr("uniform-work-group-size", is_uniform ? "true" : "false");
    if (options.flush_denormals) wrapper->addFnAttr(kFlushDenormalsAttribute);
  }

  for (llvm::Function& function : module) {
    const bool is_block = function.getName().contains("_block_invoke") && !wrappers.contains(&function);
    if (!is_block && (options.debug_info || !enqueues(function))) continue;
    for (llvm::User* user : function.users()) {
      if (auto* address = llvm::dyn_cast<llvm::ConstantExpr>(user))
        address->replaceAllUsesWith(llvm::Constant::getNullValue(address->getType()));
      if (auto* call = llvm::dyn_cast<llvm::CallInst>(user); call && !is_block) hide_reason(*call);
    }
  }
}

llvm::Error add_block_kernels(llvm::Module& module, std::vector<llvm::Function*>& kernels) {
  llvm::MapVector<llvm::Function*, Literal> blocks;
  for (llvm::Use* use : block_uses(module)) {
    llvm::Function* wrapper = wrapper_of(*use);
    const std::optional<Literal> literal = literal_of(*use);
    const auto& call = *llvm::cast<llvm::CallInst>(use->getUser());
    if (!wrapper || !literal) {
      return error_at(*call.getFunction(), "'" + call.getCalledOperand()->getName() + "' is not given a block");
    }
    const size_t index = kernels.size() + (blocks.try_emplace(wrapper, *literal).first - blocks.begin());
    llvm::Constant* number = llvm::ConstantInt::get(llvm::Type::getInt64Ty(module.getContext()), index);
    use->set(llvm::ConstantExpr::getIntToPtr(number, use->get()->getType()));
  }
  for (const auto& [wrapper, literal] : blocks) kernels.push_back(make_kernel(*wrapper, literal));
  return llvm::Error::success();
}

}  // namespace weft::compiler
