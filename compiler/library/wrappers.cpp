#include "compiler/library/wrappers.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <algorithm>

namespace weft::compiler {
namespace {

unsigned width_of(const llvm::Type* type) {
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  return vector == nullptr ? 0 : vector->getNumElements();
}

class WrapperBuilder {
 public:
  WrapperBuilder(llvm::Function& wrapper, llvm::Function& callee, const Overload& overload)
      : wrapper_(wrapper),
        callee_(callee),
        overload_(overload),
        builder_(llvm::BasicBlock::Create(wrapper.getContext(), "", &wrapper)) {}

  // False if the types do not fit.
  bool build() {
    if (wrapper_.arg_size() != callee_.arg_size()) return false;
    llvm::Value* result = overload_.elements == 0 ? call(0, wrapper_.getReturnType()) : call_for_each_element();
    if (result == nullptr) return false;
    builder_.CreateRet(result->getType()->isVoidTy() ? nullptr : result);
    return true;
  }

 private:
  llvm::Value* call_for_each_element() {
    llvm::Type* type = wrapper_.getReturnType();
    if (width_of(type) != overload_.elements || wrapper_.arg_size() != overload_.declared.parameters.size())
      return nullptr;
    llvm::Value* result = llvm::PoisonValue::get(type);
    for (unsigned index = 0; index < overload_.elements; ++index) {
      llvm::Value* element = call(index, type->getScalarType());
      if (element == nullptr) return nullptr;
      result = builder_.CreateInsertElement(result, element, index);
    }
    return result;
  }

  llvm::Value* call(unsigned element, llvm::Type* result_type) {
    llvm::SmallVector<llvm::Value*, 6> arguments;
    for (llvm::Argument& argument : wrapper_.args()) {
      llvm::Value* value = overload_.elements == 0 ? &argument : element_of(argument, element);
      arguments.push_back(adapt(value, callee_.getArg(argument.getArgNo())->getType()));
      if (arguments.back() == nullptr) return nullptr;
    }
    return adapt(builder_.CreateCall(&callee_, arguments), result_type);
  }

  llvm::Value* element_of(llvm::Argument& argument, unsigned index) {
    if (argument.getType()->isVectorTy()) return builder_.CreateExtractElement(&argument, index);
    if (!argument.getType()->isPointerTy()) return &argument;
    // A second result is an int or has the type of the first.
    const bool is_int = overload_.declared.parameters[argument.getArgNo()].scalar == "int";
    llvm::Type* pointee = is_int ? builder_.getInt32Ty() : wrapper_.getReturnType()->getScalarType();
    return builder_.CreateConstInBoundsGEP1_32(pointee, &argument, index);
  }

  llvm::Value* adapt(llvm::Value* value, llvm::Type* type) {
    llvm::Type* given = value->getType();
    if (given == type) return value;
    if (given->isPointerTy() && type->isPointerTy()) return builder_.CreateAddrSpaceCast(value, type);
    if (given->isFPOrFPVectorTy() && type->isFPOrFPVectorTy() && width_of(given) == width_of(type)) {
      return builder_.CreateFPCast(value, type);
    }
    // Truth is -1 in a vector, and 1 in a scalar.
    if (given->isIntegerTy(1) && type->isIntegerTy())
      return builder_.CreateIntCast(value, type, overload_.elements != 0);
    return nullptr;
  }

  llvm::Function& wrapper_;
  llvm::Function& callee_;
  const Overload& overload_;
  llvm::IRBuilder<> builder_;
};

bool is_address(const llvm::Use& use) {
  const llvm::User* user = use.getUser();
  if (llvm::isa<llvm::StoreInst>(user)) return use.getOperandNo() == llvm::StoreInst::getPointerOperandIndex();
  return llvm::isa<llvm::LoadInst, llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(user) && use.getOperandNo() == 0;
}

// Makes accesses use the pointer from before the cast. Adds the casts that it moves past offsets to `pending`.
void bypass(llvm::AddrSpaceCastInst& cast, llvm::SmallVectorImpl<llvm::AddrSpaceCastInst*>& pending) {
  llvm::Value* original = cast.getPointerOperand();
  for (llvm::Use& use : llvm::make_early_inc_range(cast.uses())) {
    if (is_address(use)) {
      use.set(original);
    } else if (auto* offset = llvm::dyn_cast<llvm::GetElementPtrInst>(use.getUser())) {
      llvm::IRBuilder<> builder(offset);
      const llvm::SmallVector<llvm::Value*> indices(offset->indices());
      llvm::Value* direct =
          builder.CreateGEP(offset->getSourceElementType(), original, indices, "", offset->getNoWrapFlags());
      pending.push_back(builder.Insert(new llvm::AddrSpaceCastInst(direct, offset->getType())));
      offset->replaceAllUsesWith(pending.back());
      offset->eraseFromParent();
    }
  }
  if (cast.use_empty()) cast.eraseFromParent();
}

}  // namespace

llvm::Error define_wrapper(llvm::Function& declaration, llvm::Function& callee, const Overload& overload) {
  // A declaration's debug record is not valid on a definition.
  declaration.setSubprogram(nullptr);
  if (WrapperBuilder(declaration, callee, overload).build()) return llvm::Error::success();
  declaration.deleteBody();
  return llvm::createStringError("'" + llvm::demangle(declaration.getName()) +
                                 "' is declared with a type that the built-in function does not have");
}

void restore_address_spaces(llvm::Function& wrapper) {
  llvm::SmallVector<llvm::AddrSpaceCastInst*> casts;
  llvm::SmallVector<llvm::CallInst*> calls;
  for (llvm::Instruction& instruction : llvm::instructions(wrapper)) {
    auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    if (call == nullptr || llvm::none_of(call->args(), llvm::IsaPred<llvm::AddrSpaceCastInst>)) continue;
    calls.push_back(call);
    for (llvm::Value* argument : call->args()) {
      if (auto* cast = llvm::dyn_cast<llvm::AddrSpaceCastInst>(argument)) casts.push_back(cast);
    }
  }
  for (llvm::CallInst* call : calls) {
    llvm::InlineFunctionInfo information;
    llvm::InlineFunction(*call, information);
  }
  while (!casts.empty()) bypass(*casts.pop_back_val(), casts);
}

}  // namespace weft::compiler
