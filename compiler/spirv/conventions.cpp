#include "compiler/spirv/conventions.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/frontend/normalise.h"
#include "compiler/frontend/references.h"
#include "compiler/ir_contract.h"
#include "compiler/library/archive.h"

namespace weft::compiler::spirv {
namespace {

using namespace llvm::PatternMatch;
using llvm::Instruction;
using llvm::StringRef;
using llvm::Value;

bool has_option(const BuildOptions& options, StringRef name) {
  return llvm::is_contained(options.clang_arguments, name);
}

StringRef property(const llvm::Argument& argument, StringRef name) {
  const llvm::MDNode& node = *argument.getParent()->getMetadata(name);
  return llvm::cast<llvm::MDString>(node.getOperand(argument.getArgNo()))->getString();
}

bool is_opaque(const llvm::Argument& argument) {
  const StringRef type = property(argument, "kernel_arg_base_type");
  return property(argument, "kernel_arg_access_qual") != "none" || type == "sampler_t" || type == "queue_t";
}

llvm::Error check_argument(const llvm::Argument& argument) {
  const auto* pointer = llvm::dyn_cast<llvm::PointerType>(argument.getType());
  if (!pointer || argument.hasByValAttr() || is_opaque(argument) ||
      llvm::is_contained({kGlobalSpace, kConstantSpace, kLocalSpace}, pointer->getAddressSpace()))
    return llvm::Error::success();
  return llvm::createStringError("argument " + llvm::Twine(argument.getArgNo()) + " of the kernel '" +
                                 argument.getParent()->getName() + "' points to private or generic memory");
}

// Images and samplers have an address space here, and a cast from it would hide a sampler's bits from the optimiser.
void make_opaque_arguments_plain(llvm::Function& old) {
  llvm::SmallVector<llvm::Type*> types;
  for (const llvm::Argument& argument : old.args())
    types.push_back(is_opaque(argument) ? llvm::PointerType::getUnqual(old.getContext()) : argument.getType());
  auto* type = llvm::FunctionType::get(old.getReturnType(), types, false);
  if (type == old.getFunctionType()) return;

  auto* kernel = llvm::Function::Create(type, old.getLinkage(), old.getAddressSpace());
  old.getParent()->getFunctionList().insert(old.getIterator(), kernel);
  kernel->copyAttributesFrom(&old);
  kernel->copyMetadata(&old, 0);
  kernel->takeName(&old);
  kernel->splice(kernel->end(), &old);
  llvm::IRBuilder<> builder(&kernel->getEntryBlock(), kernel->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  for (auto [from, to] : llvm::zip(old.args(), kernel->args()))
    from.replaceAllUsesWith(builder.CreateAddrSpaceCast(&to, from.getType()));

  for (llvm::User* user : old.users()) {
    auto* call = llvm::dyn_cast<llvm::CallInst>(user);
    if (!call || call->getCalledFunction() != &old) continue;
    builder.SetInsertPoint(call);
    for (auto [operand, wanted] : llvm::zip(call->args(), types))
      operand = builder.CreateAddrSpaceCast(operand, wanted);
    call->mutateFunctionType(type);
  }
  old.replaceAllUsesWith(kernel);
  old.eraseFromParent();
}

llvm::Error adopt_kernel(llvm::Function& kernel, const BuildOptions& options) {
  // These come from strings in the module, which may list any number of arguments.
  for (const StringRef name : {"kernel_arg_type", "kernel_arg_type_qual"}) {
    const llvm::MDNode* node = kernel.getMetadata(name);
    if (node && node->getNumOperands() != kernel.arg_size()) kernel.setMetadata(name, nullptr);
  }
  // The translator joins a kernel with an exported function of the same name, whatever its type.
  if (kernel.getMetadata("kernel_arg_base_type")->getNumOperands() != kernel.arg_size())
    return llvm::createStringError("'" + kernel.getName() + "' is defined more than once");
  for (const llvm::Argument& argument : kernel.args())
    if (auto error = check_argument(argument)) return error;
  kernel.addFnAttr(kKernelAttribute);
  kernel.addFnAttr("uniform-work-group-size", has_option(options, "-cl-uniform-work-group-size") ? "true" : "false");
  make_opaque_arguments_plain(kernel);
  return llvm::Error::success();
}

llvm::Error adopt_kernels(llvm::Module& module, const BuildOptions& options) {
  for (llvm::Function& function : llvm::make_early_inc_range(module)) {
    // A kernel from Clang is whole without this function, and has the description of the arguments.
    if (function.getName().starts_with(kKernelBodyPrefix)) function.setName("." + function.getName().str());
    if (function.isDeclaration() || !function.getMetadata("kernel_arg_base_type")) continue;
    // Initialisers and enqueued blocks are entry points too, but not the application's.
    function.removeDeadConstantUsers();
    if (function.hasAddressTaken()) {
      function.setLinkage(llvm::GlobalValue::InternalLinkage);
    } else if (auto error = adopt_kernel(function, options)) {
      return error;
    }
  }
  return llvm::Error::success();
}

// The pipeline puts arithmetic in the place of these calls, and trusts their types.
llvm::Error check_work_item_functions(const llvm::Module& module) {
  for (const WorkItemFunction& known : kWorkItemFunctions) {
    const llvm::Function* function = module.getFunction(known.name);
    if (!function) continue;
    const llvm::FunctionType& type = *function->getFunctionType();
    const bool takes_dimension = type.getNumParams() == 1 && type.getParamType(0)->isIntegerTy(32);
    if (!type.getReturnType()->isIntegerTy(known.name.contains("work_dim") ? 32 : 64) ||
        (known.name.ends_with("j") ? !takes_dimension : type.getNumParams() != 0))
      return llvm::createStringError("'" + source_name(*function) + "' is declared with the wrong type");
  }
  return llvm::Error::success();
}

// The code generator would call the C library for this.
void replace_remainder(Instruction& remainder) {
  llvm::IRBuilder<> builder(&remainder);
  llvm::Type* type = remainder.getType();
  const StringRef element = type->getScalarType()->isHalfTy() ? "Dh" : type->getScalarType()->isFloatTy() ? "f" : "d";
  std::string name = ("_Z4fmod" + element + element).str();
  if (const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type))
    name = ("_Z4fmodDv" + llvm::Twine(vector->getNumElements()) + "_" + element + "S_").str();
  remainder.replaceAllUsesWith(builder.CreateCall(remainder.getModule()->getOrInsertFunction(name, type, type, type),
                                                  {remainder.getOperand(0), remainder.getOperand(1)}));
  remainder.eraseFromParent();
}

// SPIR-V leaves it to the consumer to find a * b + c, which Clang does for source.
void contract(Instruction& sum) {
  for (const unsigned side : {0, 1}) {
    auto* product = llvm::dyn_cast<Instruction>(sum.getOperand(side));
    if (!product || product->getOpcode() != Instruction::FMul || !product->hasOneUse()) continue;
    if (product->getParent() != sum.getParent()) continue;
    llvm::IRBuilder<> builder(&sum);
    builder.setFastMathFlags(sum.getFastMathFlags() & product->getFastMathFlags());
    Value* factor = product->getOperand(0);
    Value* addend = sum.getOperand(1 - side);
    if (Value*& subtracted = side == 0 ? addend : factor; sum.getOpcode() == Instruction::FSub)
      subtracted = builder.CreateFNeg(subtracted);
    sum.replaceAllUsesWith(
        builder.CreateIntrinsic(llvm::Intrinsic::fmuladd, {sum.getType()}, {factor, product->getOperand(1), addend}));
    sum.eraseFromParent();
    product->eraseFromParent();
    return;
  }
}

// LLVM's optimiser may have made `int i` a 64-bit counter whose upper half is shifted out at each use. Later passes see
// the step of only the narrow form.
void narrow_counter(llvm::PHINode& wide) {
  const auto ignores_upper_half = [&](const llvm::User* user) {
    return match(user, m_Shl(m_Specific(&wide), m_SpecificInt(32)));
  };
  if (!wide.getType()->isIntegerTy(64) || !llvm::all_of(wide.users(), ignores_upper_half)) return;
  llvm::IRBuilder<> builder(&wide);
  llvm::PHINode* narrow = builder.CreatePHI(builder.getInt32Ty(), wide.getNumIncomingValues());
  for (llvm::BasicBlock* from : wide.blocks()) {
    builder.SetInsertPoint(from->getTerminator());
    const int earlier = narrow->getBasicBlockIndex(from);
    narrow->addIncoming(earlier >= 0 ? narrow->getIncomingValue(earlier)
                                     : builder.CreateTrunc(wide.getIncomingValueForBlock(from), narrow->getType()),
                        from);
  }
  builder.SetInsertPoint(wide.getParent()->getFirstInsertionPt());
  wide.replaceAllUsesWith(builder.CreateSExt(narrow, wide.getType()));
  wide.eraseFromParent();
}

llvm::FastMathFlags permitted_flags(const BuildOptions& options) {
  llvm::FastMathFlags flags;
  const bool is_unsafe = options.relaxed_math || has_option(options, "-cl-unsafe-math-optimizations");
  const bool is_finite = options.relaxed_math || has_option(options, "-cl-finite-math-only");
  flags.setFast(is_unsafe);
  flags.setNoNaNs(is_finite);
  flags.setNoInfs(is_finite);
  flags.setNoSignedZeros(is_unsafe || has_option(options, "-cl-no-signed-zeros"));
  return flags;
}

void adopt_instructions(llvm::Function& function, llvm::FastMathFlags flags, bool may_contract) {
  for (Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    if (llvm::isa<llvm::FPMathOperator>(instruction)) instruction.setFastMathFlags(flags);
    const unsigned opcode = instruction.getOpcode();
    // The translator makes a variable wherever it copies a value.
    if (opcode == Instruction::Alloca && llvm::isa<llvm::Constant>(instruction.getOperand(0)) &&
        !instruction.getParent()->isEntryBlock()) {
      instruction.moveBefore(function.getEntryBlock().begin());
    } else if (auto* phi = llvm::dyn_cast<llvm::PHINode>(&instruction)) {
      narrow_counter(*phi);
    } else if (opcode == Instruction::FRem) {
      replace_remainder(instruction);
    } else if (may_contract && (opcode == Instruction::FAdd || opcode == Instruction::FSub)) {
      contract(instruction);
    }
  }
}

}  // namespace

llvm::Error adopt_clang_conventions(llvm::Module& module, const BuildOptions& options) {
  if (auto error = check_work_item_functions(module)) return error;
  if (auto error = adopt_kernels(module, options)) return error;
  for (llvm::GlobalVariable& variable : module.globals()) {
    if (variable.hasCommonLinkage()) variable.setLinkage(llvm::GlobalValue::ExternalLinkage);
    if (variable.getAddressSpace() == kConstantSpace) variable.setConstant(true);
  }

  // The translator leaves this out if any kernel has the mode ContractionOff.
  const bool may_contract = module.getNamedMetadata("opencl.enable.FP_CONTRACT") || options.relaxed_math ||
                            has_option(options, "-cl-mad-enable");
  const llvm::FastMathFlags flags = permitted_flags(options);
  for (llvm::Function& function : module) {
    if (function.isIntrinsic()) continue;
    // As in OpenCL C, any function may reach a barrier.
    function.setConvergent();
    adopt_instructions(function, flags, may_contract);
  }
  return llvm::Error::success();
}

}  // namespace weft::compiler::spirv
