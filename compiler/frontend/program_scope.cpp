#include "compiler/frontend/program_scope.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include <map>
#include <vector>

#include "compiler/hidden_kernels.h"
#include "compiler/ir_contract.h"

namespace weft::compiler {
namespace {

using Functions = llvm::SmallVector<llvm::Function*>;

// In order of priority.
Functions take_list(llvm::Module& module, llvm::StringRef name) {
  llvm::GlobalVariable* list = module.getGlobalVariable(name);
  if (!list) return {};
  std::multimap<uint64_t, llvm::Function*> functions;
  for (const llvm::Value* operand : list->getInitializer()->operand_values()) {
    const auto* entry = llvm::cast<llvm::Constant>(operand);
    if (auto* function = llvm::dyn_cast<llvm::Function>(entry->getAggregateElement(1)))
      functions.emplace(entry->getAggregateElement(0U)->getUniqueInteger().getZExtValue(), function);
  }
  list->eraseFromParent();
  return llvm::to_vector(llvm::make_second_range(functions));
}

// None of these functions reads its parameters, if it has any.
void call(llvm::IRBuilder<>& builder, llvm::Function* function) {
  llvm::SmallVector<llvm::Value*> arguments;
  for (llvm::Type* type : function->getFunctionType()->params())
    arguments.push_back(llvm::Constant::getNullValue(type));
  builder.CreateCall(function, arguments);
}

llvm::BasicBlock* new_kernel(llvm::Module& module, llvm::StringRef name) {
  auto* type = llvm::FunctionType::get(llvm::Type::getVoidTy(module.getContext()), false);
  auto* kernel = llvm::Function::Create(type, llvm::GlobalValue::ExternalLinkage, kProgramPrefix + name, module);
  kernel->addFnAttr(kKernelAttribute);
  kernel->setConvergent();
  return llvm::BasicBlock::Create(module.getContext(), "", kernel);
}

// The calls by which Clang has a variable destroyed, once it is constructed. Each runs at most once.
std::vector<llvm::CallInst*> find_registrations(llvm::Module& module) {
  std::vector<llvm::CallInst*> calls;
  llvm::Function* at_exit = module.getFunction((kProgramPrefix + "__cxa_atexit").str());
  if (!at_exit || !at_exit->isDeclaration()) return calls;
  for (llvm::User* user : at_exit->users()) {
    auto* call = llvm::dyn_cast<llvm::CallInst>(user);
    if (call && call->use_empty() && call->arg_size() == 3 && llvm::isa<llvm::Function>(call->getArgOperand(0)))
      calls.push_back(call);
  }
  return calls;
}

// Each registration pushes its number on a stack, and the code made here pops them all.
void destroy_registered(llvm::IRBuilder<>& builder, llvm::ArrayRef<llvm::CallInst*> registrations) {
  llvm::Function* kernel = builder.GetInsertBlock()->getParent();
  llvm::Type* number = builder.getInt32Ty();
  // Element 0 is the index of the top.
  auto* type = llvm::ArrayType::get(number, registrations.size() + 1);
  auto* stack = new llvm::GlobalVariable(*kernel->getParent(), type, /*isConstant=*/false,
                                         llvm::GlobalValue::InternalLinkage, llvm::Constant::getNullValue(type),
                                         kProgramPrefix + ".constructed", nullptr, {}, kGlobalSpace);
  const auto new_block = [&] { return llvm::BasicBlock::Create(builder.getContext(), "", kernel); };
  llvm::BasicBlock* next = new_block();
  llvm::BasicBlock* pop = new_block();
  llvm::BasicBlock* done = new_block();
  builder.CreateBr(next);
  builder.SetInsertPoint(next);
  llvm::Value* top = builder.CreateLoad(number, stack);
  builder.CreateCondBr(builder.CreateIsNull(top), done, pop);
  builder.SetInsertPoint(pop);
  builder.CreateStore(builder.CreateSub(top, builder.getInt32(1)), stack);
  llvm::SwitchInst* choice =
      builder.CreateSwitch(builder.CreateLoad(number, builder.CreateGEP(number, stack, top)), done);

  for (const auto [index, registration] : llvm::enumerate(registrations)) {
    builder.SetInsertPoint(new_block());
    choice->addCase(builder.getInt32(index), builder.GetInsertBlock());
    call(builder, llvm::cast<llvm::Function>(registration->getArgOperand(0)));
    builder.CreateBr(next);

    llvm::IRBuilder<> pusher(registration);
    llvm::Value* below = pusher.CreateAtomicRMW(llvm::AtomicRMWInst::Add, stack, pusher.getInt32(1), {},
                                                llvm::AtomicOrdering::Monotonic);
    pusher.CreateStore(pusher.getInt32(index),
                       pusher.CreateGEP(number, stack, pusher.CreateAdd(below, pusher.getInt32(1))));
    registration->eraseFromParent();
  }
  builder.SetInsertPoint(done);
}

}  // namespace

void make_program_scope_kernels(llvm::Module& module) {
  const Functions constructors = take_list(module, "llvm.global_ctors");
  if (!constructors.empty()) {
    llvm::IRBuilder<> builder(new_kernel(module, kConstructorKernel));
    for (llvm::Function* constructor : constructors) call(builder, constructor);
    builder.CreateRetVoid();
  }

  const Functions destructors = take_list(module, "llvm.global_dtors");
  const std::vector<llvm::CallInst*> registrations = find_registrations(module);
  if (destructors.empty() && registrations.empty()) return;
  llvm::IRBuilder<> builder(new_kernel(module, kDestructorKernel));
  destroy_registered(builder, registrations);
  for (llvm::Function* destructor : llvm::reverse(destructors)) call(builder, destructor);
  builder.CreateRetVoid();
}

}  // namespace weft::compiler
