#include "compiler/frontend/printf_calls.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include "compiler/ir_contract.h"

namespace weft::compiler {
namespace {

constexpr unsigned kMaxElements = 16;

PrintfType printf_type(const llvm::Type& element) {
  if (element.isFloatingPointTy()) return PrintfType::real;
  if (element.isPointerTy()) return PrintfType::pointer;
  const unsigned bits = element.getScalarSizeInBits();
  if (bits <= 16) return bits <= 8 ? PrintfType::int8 : PrintfType::int16;
  return bits <= 32 ? PrintfType::int32 : PrintfType::int64;
}

llvm::Value* widen(llvm::IRBuilder<>& builder, llvm::Value* element) {
  if (element->getType()->isFloatingPointTy()) return builder.CreateFPCast(element, builder.getDoubleTy());
  if (element->getType()->isPointerTy()) return builder.CreatePtrToInt(element, builder.getInt64Ty());
  return builder.CreateZExtOrTrunc(element, builder.getInt64Ty());
}

void lower_call(llvm::CallInst& call) {
  llvm::IRBuilder<> builder(&call);
  std::string types;
  std::vector<llvm::Value*> elements;
  for (llvm::Value* argument : llvm::drop_begin(call.args())) {
    const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(argument->getType());
    const unsigned count = vector ? std::min(vector->getNumElements(), kMaxElements) : 1;
    types += {static_cast<char>(printf_type(*argument->getType()->getScalarType())), static_cast<char>(count)};
    for (unsigned i = 0; i < count; ++i)
      elements.push_back(widen(builder, vector ? builder.CreateExtractElement(argument, i) : argument));
  }

  llvm::Value* values = llvm::ConstantPointerNull::get(builder.getPtrTy());
  if (!elements.empty()) {
    values = new llvm::AllocaInst(llvm::ArrayType::get(builder.getInt64Ty(), elements.size()), kPrivateSpace, "",
                                  call.getFunction()->getEntryBlock().begin());
  }
  for (const auto [index, element] : llvm::enumerate(elements))
    builder.CreateStore(element, builder.CreateConstInBoundsGEP1_64(builder.getInt64Ty(), values, index));

  llvm::Module& module = *call.getModule();
  llvm::Type* text = builder.getPtrTy(kConstantSpace);
  const auto launch = module.getOrInsertFunction(primitive::kLaunch, builder.getPtrTy());
  auto print = module.getOrInsertFunction(kPrintfFunction, builder.getInt32Ty(), builder.getPtrTy(), text, text,
                                          builder.getPtrTy());
  llvm::cast<llvm::Function>(print.getCallee())->setDoesNotThrow();
  call.replaceAllUsesWith(builder.CreateCall(
      print, {builder.CreateCall(launch), builder.CreatePointerBitCastOrAddrSpaceCast(call.getArgOperand(0), text),
              builder.CreateGlobalString(types, kProgramPrefix + ".printf_types", kConstantSpace), values}));
  call.eraseFromParent();
}

}  // namespace

bool is_printf(const llvm::Function& function) {
  return function.getName() == "printf" && function.isVarArg() && function.getReturnType()->isIntegerTy(32) &&
         function.arg_size() == 1 && function.getArg(0)->getType()->isPointerTy();
}

void lower_printf_calls(llvm::Module& module) {
  llvm::Function* function = module.getFunction("printf");
  if (!function) return;
  for (llvm::User* user : llvm::make_early_inc_range(function->users()))
    if (auto* call = llvm::dyn_cast<llvm::CallInst>(user); call && call->getCalledFunction() == function)
      lower_call(*call);
  if (function->use_empty()) function->eraseFromParent();
}

}  // namespace weft::compiler
