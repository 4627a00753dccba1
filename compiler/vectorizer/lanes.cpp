#include "compiler/vectorizer/lanes.h"

namespace weft::compiler {

using namespace llvm;

namespace {

constexpr unsigned kMaxRecomputedDepth = 4;

unsigned member_count(const Type* type) {
  if (const auto* vector = dyn_cast<FixedVectorType>(type)) return vector->getNumElements();
  return type->isStructTy() ? type->getStructNumElements() : type->getArrayNumElements();
}

bool has_members(const Type* type) { return type->isVectorTy() || type->isAggregateType(); }

Type* member_type(Type* type, unsigned index) { return GetElementPtrInst::getTypeAtIndex(type, index); }

Value* assemble(IRBuilderBase& ir, Type* type, ArrayRef<Value*>& scalars) {
  if (!has_members(type)) return scalars.consume_front();
  Value* whole = PoisonValue::get(type);
  for (unsigned index = 0; index < member_count(type); ++index) {
    Value* member = assemble(ir, member_type(type, index), scalars);
    whole =
        type->isVectorTy() ? ir.CreateInsertElement(whole, member, index) : ir.CreateInsertValue(whole, member, index);
  }
  return whole;
}

}  // namespace

SmallVector<Type*, 4> part_types(Type* type) {
  if (type->isVoidTy()) return {};
  if (!has_members(type)) return {type};
  SmallVector<Type*, 4> types;
  for (unsigned index = 0; index < member_count(type); ++index) types.append(part_types(member_type(type, index)));
  return types;
}

Lanes::Lanes(Function& wide, const Shapes& shapes, const WidenOptions& options, Remarks& remarks)
    : ir(BasicBlock::Create(wide.getContext(), "entry", &wide)),
      shapes(shapes),
      options(options),
      remarks(remarks),
      width(options.width),
      wide_(wide) {}

Parts Lanes::parts(Value* original) {
  if (!shapes.is_uniform(original)) return parts_.at(original);
  Parts result = take_apart(scalar(original));
  for (Value*& part : result) part = splat(part);
  return result;
}

Value* Lanes::in_lane(Value* original, Value* lane, unsigned depth) {
  if (shapes.is_uniform(original)) return scalar(original);
  // It is slow to take one lane out of a mask, so a condition is worked out again.
  const auto* instruction = dyn_cast<Instruction>(original);
  const bool is_of_flags = isa<ZExtInst, BinaryOperator>(original) &&
                           instruction->getOperand(0)->getType()->isIntegerTy(1) && !instruction->isIntDivRem();
  if ((is_of_flags || isa<ICmpInst>(original)) && depth < kMaxRecomputedDepth)
    return copy(*instruction, [&](Value* operand) { return in_lane(operand, lane, depth + 1); });
  Parts scalars = parts(original);
  for (Value*& part : scalars) part = ir.CreateExtractElement(part, lane);
  return put_together(original->getType(), scalars);
}

Value* Lanes::sequence(Value* first, int64_t stride) {
  const bool is_pointer = first->getType()->isPointerTy();
  Type* step_type = is_pointer ? ir.getInt64Ty() : first->getType();
  SmallVector<Constant*, 16> steps;
  for (uint64_t lane = 0; lane < width; ++lane) {
    steps.push_back(ConstantInt::get(step_type, APInt(64, lane * stride).trunc(step_type->getIntegerBitWidth())));
  }
  Constant* offsets = ConstantVector::get(steps);
  return is_pointer ? ir.CreatePtrAdd(first, offsets) : ir.CreateAdd(splat(first), offsets);
}

Parts Lanes::take_apart(Value* value) {
  const Type* type = value->getType();
  if (!has_members(type)) return {value};
  Parts scalars;
  for (unsigned index = 0; index < member_count(type); ++index) {
    scalars.append(
        take_apart(type->isVectorTy() ? ir.CreateExtractElement(value, index) : ir.CreateExtractValue(value, index)));
  }
  return scalars;
}

Value* Lanes::put_together(Type* type, ArrayRef<Value*> scalars) { return assemble(ir, type, scalars); }

Value* Lanes::where_active(Value* active, Value* inactive) {
  return mask ? ir.CreateSelect(mask, active, inactive) : active;
}

Value* Lanes::all(Value* lanes) { return ir.CreateICmpEQ(bits(lanes), Constant::getAllOnesValue(ir.getIntNTy(width))); }

Value* Lanes::first_active() {
  if (!mask) return ir.getInt32(0);
  Value* set = ir.CreateZExt(bits(mask), ir.getInt64Ty());
  return ir.CreateTrunc(ir.CreateBinaryIntrinsic(Intrinsic::cttz, set, ir.getTrue()), ir.getInt32Ty());
}

Value* Lanes::last_active() {
  if (!mask) return ir.getInt32(width - 1);
  Value* set = ir.CreateZExt(bits(mask), ir.getInt64Ty());
  Value* above = ir.CreateTrunc(ir.CreateBinaryIntrinsic(Intrinsic::ctlz, set, ir.getTrue()), ir.getInt32Ty());
  return ir.CreateSub(ir.getInt32(63), above);
}

Instruction* Lanes::copy(const Instruction& original, function_ref<Value*(Value*)> operand) {
  Instruction* result = original.clone();
  for (Use& use : result->operands()) use.set(operand(use.get()));
  return ir.Insert(result, original.getName());
}

BasicBlock* Lanes::new_block(const Twine& name) { return BasicBlock::Create(wide_.getContext(), name, &wide_); }

AllocaInst* Lanes::new_variable(Type* type) {
  return IRBuilder<>(&wide_.getEntryBlock(), wide_.getEntryBlock().begin()).CreateAlloca(type);
}

Parts Lanes::if_else(Value* condition, function_ref<Parts()> then, function_ref<Parts()> otherwise, MDNode* weights) {
  BasicBlock* then_block = new_block("then");
  BasicBlock* else_block = new_block("else");
  ir.CreateCondBr(condition, then_block, else_block, weights);

  ir.SetInsertPoint(then_block);
  const Parts then_parts = then();
  then_block = ir.GetInsertBlock();
  ir.SetInsertPoint(else_block);
  const Parts else_parts = otherwise();
  else_block = ir.GetInsertBlock();

  BasicBlock* merge = new_block("merge");
  for (BasicBlock* arm : {then_block, else_block}) {
    ir.SetInsertPoint(arm);
    ir.CreateBr(merge);
  }
  ir.SetInsertPoint(merge);
  Parts merged;
  for (const auto [then_part, else_part] : zip_equal(then_parts, else_parts)) {
    PHINode* phi = ir.CreatePHI(then_part->getType(), 2);
    phi->addIncoming(then_part, then_block);
    phi->addIncoming(else_part, else_block);
    merged.push_back(phi);
  }
  return merged;
}

}  // namespace weft::compiler
