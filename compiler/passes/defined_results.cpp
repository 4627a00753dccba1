#include "compiler/passes/defined_results.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include <cmath>

namespace weft::compiler {

using namespace llvm;

namespace {

void wrap_round(Instruction& user, unsigned operand, uint64_t count) {
  Value* value = user.getOperand(operand);
  if (!isUIntN(value->getType()->getScalarSizeInBits(), count)) return;
  user.setOperand(operand, IRBuilder<>(&user).CreateURem(value, ConstantInt::get(value->getType(), count)));
}

// The low bits of an int. Clamping first is cheaper than a test, whose mask would have to be narrowed too.
Value* to_narrow(IRBuilderBase& ir, Value* real, Type* type) {
  Constant* least = ConstantFP::get(real->getType(), -0x1p30);
  Constant* most = ConstantFP::get(real->getType(), 0x1p30);
  real = ir.CreateSelect(ir.CreateFCmpOGT(real, least), real, least);
  real = ir.CreateSelect(ir.CreateFCmpOLT(real, most), real, most);
  return ir.CreateTrunc(ir.CreateFPToSI(real, type->getWithNewBitWidth(32)), type);
}

// What x86's signed conversions give, which is the least integer for all that does not fit.
Value* to_wide(IRBuilderBase& ir, Value* real, Type* type, bool is_signed) {
  const unsigned bits = type->getScalarSizeInBits();
  Constant* least = ConstantInt::get(type, APInt::getSignedMinValue(bits));
  Constant* beyond = ConstantFP::get(real->getType(), std::ldexp(1.0, static_cast<int>(bits - 1)));
  if (is_signed) {
    Value* fits = ir.CreateFCmpOLT(ir.CreateUnaryIntrinsic(Intrinsic::fabs, real), beyond);
    return ir.CreateSelect(fits, ir.CreateFPToSI(real, type), least);
  }
  Value* is_upper_half = ir.CreateFCmpOGE(real, beyond);
  real = ir.CreateFSub(real, ir.CreateSelect(is_upper_half, beyond, Constant::getNullValue(real->getType())));
  Value* lower = to_wide(ir, real, type, true);
  return ir.CreateXor(lower, ir.CreateSelect(is_upper_half, least, Constant::getNullValue(type)));
}

// builtins/conversions.h has the same rule for convert_T.
void define_conversion(CastInst& conversion) {
  IRBuilder<> ir(&conversion);
  Type* type = conversion.getType();
  Value* real = conversion.getOperand(0);
  if (real->getType()->getScalarSizeInBits() < 32) real = ir.CreateFPExt(real, type->getWithNewType(ir.getFloatTy()));
  conversion.replaceAllUsesWith(type->getScalarSizeInBits() < 32
                                    ? to_narrow(ir, real, type)
                                    : to_wide(ir, real, type, isa<FPToSIInst>(conversion)));
  conversion.eraseFromParent();
}

// For a function or a call.
template <typename Callable>
void forget_valid_addresses(Callable& callable) {
  for (const auto promise : {Attribute::Dereferenceable, Attribute::DereferenceableOrNull}) {
    callable.removeRetAttr(promise);
    for (unsigned index = 0; index < callable.arg_size(); ++index) callable.removeParamAttr(index, promise);
  }
}

unsigned element_count(const Value* vector) { return cast<FixedVectorType>(vector->getType())->getNumElements(); }

}  // namespace

void replace_poison(Use& operand) {
  auto* constant = dyn_cast<Constant>(operand);
  if (!constant || !(isa<UndefValue>(constant) || constant->containsUndefOrPoisonElement())) return;
  Type* type = constant->getType();
  operand = isa<UndefValue>(constant)
                ? Constant::getNullValue(type)
                : Constant::replaceUndefsWith(constant, Constant::getNullValue(type->getScalarType()));
}

void define_results(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    if (!isa<FPMathOperator, GetElementPtrInst, CallInst>(instruction)) instruction.dropPoisonGeneratingAnnotations();
    if (isa<InsertElementInst, ShuffleVectorInst>(instruction)) for_each(instruction.operands(), replace_poison);
    if (instruction.isShift()) {
      wrap_round(instruction, 1, instruction.getType()->getScalarSizeInBits());
    } else if (isa<ExtractElementInst, InsertElementInst>(instruction)) {
      wrap_round(instruction, instruction.getNumOperands() - 1, element_count(instruction.getOperand(0)));
    } else if (auto* address = dyn_cast<GetElementPtrInst>(&instruction)) {
      address->setNoWrapFlags(address->getNoWrapFlags() & GEPNoWrapFlags::noUnsignedSignedWrap());
    } else if (isa<FPToSIInst, FPToUIInst>(instruction)) {
      define_conversion(cast<CastInst>(instruction));
    } else if (auto* call = dyn_cast<IntrinsicInst>(&instruction);
               call && is_contained({Intrinsic::abs, Intrinsic::ctlz, Intrinsic::cttz}, call->getIntrinsicID())) {
      // The flag would make the result poison for the least integer, or for zero.
      call->setArgOperand(1, ConstantInt::getFalse(call->getContext()));
    }
  }
}

// LLVM does that only where it knows that the address is valid: of a variable, or from a reference's attribute.
void forbid_invented_races(Module& module) {
  const bool has_variables =
      !all_of(module.globals(), [](const GlobalVariable& variable) { return variable.isConstant(); });
  for (Function& function : module) {
    if (function.isDeclaration()) continue;
    // Without the sanitizer's own pass, this is all that its attribute does.
    if (has_variables) function.addFnAttr(Attribute::SanitizeThread);
    forget_valid_addresses(function);
    for (Instruction& instruction : instructions(function)) {
      if (auto* call = dyn_cast<CallInst>(&instruction)) forget_valid_addresses(*call);
    }
  }
}

}  // namespace weft::compiler
