// Instructions and calls that work on each component of their operands separately.

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/KnownBits.h>

#include "compiler/analysis/calls.h"
#include "compiler/analysis/estimate.h"
#include "compiler/ir_contract.h"
#include "compiler/library/library.h"
#include "compiler/vectorizer/instructions.h"

namespace weft::compiler {

using namespace llvm;

namespace {

// Calls `emit` with the operands of each component. Those that `stays_scalar` picks are passed as they are.
Parts map_components(Lanes& lanes, Instruction& instruction, User::op_range operands,
                     function_ref<bool(const Use&)> stays_scalar, function_ref<Value*(ArrayRef<Value*>)> emit) {
  SmallVector<Parts, 3> all_parts;
  for (const Use& operand : operands) {
    all_parts.push_back(stays_scalar(operand) ? Parts{lanes.scalar(operand)} : lanes.parts(operand));
  }
  Parts results;
  for (size_t index = 0, count = part_types(instruction.getType()).size(); index < count; ++index) {
    Parts chosen;
    for (const Parts& parts : all_parts) chosen.push_back(parts[parts.size() == 1 ? 0 : index]);
    Value* result = emit(chosen);
    auto* made = dyn_cast<Instruction>(result);
    if (made && made->getOpcode() == instruction.getOpcode() && !is_contained(chosen, result)) {
      made->copyIRFlags(&instruction);
    }
    results.push_back(result);
  }
  return results;
}

// No target has vector integer division, but a floating-point quotient truncates to the exact one while both operands
// fit the significand.
Value* divide_as_floats(Lanes& lanes, const BinaryOperator& division, Value* dividend, Value* divisor) {
  IRBuilderBase& ir = lanes.ir;
  const bool is_signed = division.getOpcode() == Instruction::SDiv || division.getOpcode() == Instruction::SRem;
  unsigned bits = 0;
  for (const Value* operand : division.operands()) {
    const DataLayout& layout = division.getDataLayout();
    bits = std::max(bits, is_signed ? ComputeMaxSignificantBits(operand, layout)
                                    : computeKnownBits(operand, layout).countMaxActiveBits());
  }
  if (bits > 32) return nullptr;

  Type* real = lanes.vector_type(bits <= 23 ? ir.getFloatTy() : ir.getDoubleTy());
  Type* words = lanes.vector_type(ir.getInt32Ty());
  const bool fits_signed = is_signed || bits < 32;
  const auto to_real = [&](Value* value) {
    value = ir.CreateIntCast(value, words, is_signed);
    return fits_signed ? ir.CreateSIToFP(value, real) : ir.CreateUIToFP(value, real);
  };
  Value* real_dividend = to_real(dividend);
  Value* quotient = ir.CreateFDiv(real_dividend, to_real(divisor));
  // The least 32-bit number over -1 is a valid division of longs, whose quotient is not an int.
  if (is_signed && bits == 32 && division.getType()->getScalarSizeInBits() > 32) words = dividend->getType();
  quotient = fits_signed ? ir.CreateFPToSI(quotient, words) : ir.CreateFPToUI(quotient, words);
  quotient = ir.CreateIntCast(quotient, dividend->getType(), is_signed);
  const bool wants_quotient = division.getOpcode() == Instruction::SDiv || division.getOpcode() == Instruction::UDiv;
  return wants_quotient ? quotient : ir.CreateSub(dividend, ir.CreateMul(quotient, divisor));
}

Value* divide(Lanes& lanes, const BinaryOperator& division, Value* dividend, Value* divisor) {
  if (!isa<Constant>(divisor)) {
    if (Value* result = divide_as_floats(lanes, division, dividend, divisor)) return result;
    lanes.remarks.add_by_lane(division);
  }
  if (!isSafeToSpeculativelyExecute(&division)) {
    divisor = lanes.where_active(divisor, ConstantInt::get(divisor->getType(), 1));
  }
  return lanes.ir.CreateBinOp(division.getOpcode(), dividend, divisor);
}

Value* emit_component(Lanes& lanes, Instruction& instruction, ArrayRef<Value*> operands) {
  IRBuilderBase& ir = lanes.ir;
  if (instruction.isIntDivRem()) return divide(lanes, cast<BinaryOperator>(instruction), operands[0], operands[1]);
  if (auto* compare = dyn_cast<CmpInst>(&instruction)) {
    return ir.CreateCmp(compare->getPredicate(), operands[0], operands[1]);
  }
  if (auto* cast = dyn_cast<CastInst>(&instruction)) {
    return ir.CreateCast(cast->getOpcode(), operands[0], lanes.vector_type(cast->getType()->getScalarType()));
  }
  if (auto* address = dyn_cast<GetElementPtrInst>(&instruction)) {
    return ir.CreateGEP(address->getSourceElementType(), operands[0], operands.drop_front());
  }
  if (isa<SelectInst>(instruction)) return ir.CreateSelect(operands[0], operands[1], operands[2]);
  if (isa<FreezeInst>(instruction)) return ir.CreateFreeze(operands[0]);
  return ir.CreateNAryOp(instruction.getOpcode(), operands);
}

Parts call_lanewise(Lanes& lanes, CallInst& call) {
  SmallVector<Value*> arguments;
  SmallVector<Type*> types;
  for (Value* argument : call.args()) {
    Value* vector = lanes.vector(argument);
    // Whatever inactive lanes hold could send the routine down its slow path.
    arguments.push_back(lanes.where_active(vector, vector->getType()->isFPOrFPVectorTy()
                                                       ? ConstantFP::get(vector->getType(), 1.0)
                                                       : Constant::getNullValue(vector->getType())));
    types.push_back(vector->getType());
  }
  const Function& scalar = *call.getCalledFunction();
  if (takes_only_scalars(scalar, lanes.options.target)) lanes.remarks.add_by_lane(call);
  const FunctionCallee wide = call.getModule()->getOrInsertFunction(
      (scalar.getName() + ".v" + Twine(lanes.width)).str(),
      FunctionType::get(lanes.vector_type(call.getType()), types, false),
      AttributeList::get(call.getContext(), scalar.getAttributes().getFnAttrs(), {}, {}));
  return {lanes.ir.CreateCall(wide, arguments)};
}

// The intrinsics that return a result and an overflow flag.
Parts call_with_overflow(Lanes& lanes, WithOverflowInst& call) {
  Value* left = lanes.vector(call.getLHS());
  Value* both = lanes.ir.CreateBinaryIntrinsic(call.getIntrinsicID(), left, lanes.vector(call.getRHS()));
  return {lanes.ir.CreateExtractValue(both, 0), lanes.ir.CreateExtractValue(both, 1)};
}

}  // namespace

std::optional<Parts> widen_arithmetic(Lanes& lanes, Instruction& instruction) {
  if (!isa<BinaryOperator, UnaryOperator, CmpInst, CastInst, GetElementPtrInst, SelectInst, FreezeInst>(instruction)) {
    return std::nullopt;
  }
  const auto stays_scalar = [&](const Use& operand) {
    const bool may_be_scalar =
        isa<GetElementPtrInst>(instruction) || (isa<SelectInst>(instruction) && operand.getOperandNo() == 0);
    return may_be_scalar && lanes.shapes.is_uniform(operand) && !operand->getType()->isVectorTy();
  };
  return map_components(lanes, instruction, instruction.operands(), stays_scalar,
                        [&](ArrayRef<Value*> operands) { return emit_component(lanes, instruction, operands); });
}

std::optional<Parts> widen_call(Lanes& lanes, CallInst& call) {
  if (calls_prefix(call, primitive::kLanewisePrefix)) return call_lanewise(lanes, call);
  if (call.getCalledFunction() && has_vector_form(*call.getCalledFunction())) return call_vector_form(lanes, call);
  if (auto* checked = dyn_cast<WithOverflowInst>(&call); checked && !checked->getLHS()->getType()->isVectorTy()) {
    return call_with_overflow(lanes, *checked);
  }

  const Intrinsic::ID id = call.getIntrinsicID();
  if (!isTriviallyVectorizable(id) || call.getType()->isStructTy()) return std::nullopt;
  const auto stays_scalar = [&](const Use& operand) {
    return isVectorIntrinsicWithScalarOpAtArg(id, operand.getOperandNo(), nullptr);
  };
  if (any_of(call.args(),
             [&](const Use& operand) { return stays_scalar(operand) && !lanes.shapes.is_uniform(operand); })) {
    return std::nullopt;
  }
  return map_components(lanes, call, call.args(), stays_scalar, [&](ArrayRef<Value*> operands) {
    return lanes.ir.CreateIntrinsic(lanes.vector_type(call.getType()->getScalarType()), id, operands);
  });
}

}  // namespace weft::compiler
