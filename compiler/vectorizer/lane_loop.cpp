#include "compiler/vectorizer/lane_loop.h"

namespace weft::compiler {

using namespace llvm;

namespace {

constexpr unsigned kMaxDepth = 12;

}  // namespace

LaneArray::LaneArray(Lanes& lanes, Type* element)
    : lanes_(lanes),
      element_(element),
      stored_(element->isIntegerTy() ? lanes.ir.getIntNTy(PowerOf2Ceil(std::max(element->getIntegerBitWidth(), 8U)))
                                     : element),
      memory_(lanes.new_variable(lanes.vector_type(stored_))) {}

void LaneArray::write(Value* to, Value* value, Type* stored) {
  lanes_.ir.CreateStore(lanes_.ir.CreateZExt(value, stored), to);
}

Value* LaneArray::read(Value* from, Type* stored, Type* type) {
  return lanes_.ir.CreateTrunc(lanes_.ir.CreateLoad(stored, from), type);
}

LaneLoop::LaneLoop(Lanes& lanes, bool is_rare) : lanes_(lanes), is_rare_(is_rare) {
  IRBuilderBase& ir = lanes.ir;
  Value* active = ir.CreateZExt(lanes.bits(lanes.mask_vector()), ir.getInt64Ty());
  BasicBlock* loop = lanes.new_block("lane");
  entry_ = ir.CreateBr(loop);
  ir.SetInsertPoint(loop);
  waiting_ = ir.CreatePHI(ir.getInt64Ty(), 2);
  waiting_->addIncoming(active, entry_->getParent());
  lane_ = ir.CreateBinaryIntrinsic(Intrinsic::cttz, waiting_, ir.getTrue());
}

bool LaneLoop::recomputes(const Instruction& instruction) const {
  if (!isa<BinaryOperator, CastInst, ICmpInst, GetElementPtrInst>(instruction) ||
      !instruction.getType()->isIntOrPtrTy()) {
    return false;
  }
  const auto is_varying = [&](const Value* operand) { return !lanes_.shapes.stride(operand); };
  return count_if(instruction.operand_values(), is_varying) <= 1;
}

Value* LaneLoop::read_from_vector(Value* original) {
  Parts scalars;
  for (Value* part : lanes_.parts(original)) {
    LaneArray array(lanes_, part->getType()->getScalarType());
    {
      const IRBuilderBase::InsertPointGuard back(lanes_.ir);
      lanes_.ir.SetInsertPoint(entry_);
      array.write_all(part);
    }
    scalars.push_back(array.read(lane_));
  }
  return lanes_.put_together(original->getType(), scalars);
}

Value* LaneLoop::input(Value* original, unsigned depth) {
  if (lanes_.shapes.is_uniform(original)) return lanes_.scalar(original);
  if (Value* known = inputs_.lookup(original)) return known;
  IRBuilderBase& ir = lanes_.ir;
  const auto* instruction = dyn_cast<Instruction>(original);
  Value* value = nullptr;
  if (is_rare_ && !instruction && original->getType()->isIntegerTy()) {
    Value* distance = ir.CreateMul(lane_, ir.getInt64(*lanes_.shapes.stride(original)));
    value = ir.CreateAdd(lanes_.scalar(original), ir.CreateTrunc(distance, original->getType()));
  } else if (is_rare_ && instruction && depth < kMaxDepth && recomputes(*instruction)) {
    value = lanes_.copy(*instruction, [&](Value* operand) { return input(operand, depth + 1); });
  } else {
    value = read_from_vector(original);
  }
  return inputs_[original] = value;
}

void LaneLoop::output(Value* value) {
  std::vector<LaneArray>& arrays = outputs_.emplace_back();
  for (Value* scalar : lanes_.take_apart(value)) arrays.emplace_back(lanes_, scalar->getType()).write(lane_, scalar);
}

SmallVector<Parts, 1> LaneLoop::finish() {
  IRBuilderBase& ir = lanes_.ir;
  BasicBlock* after = lanes_.new_block("lanes.done");
  Value* rest = ir.CreateAnd(waiting_, ir.CreateSub(waiting_, ir.getInt64(1)));
  waiting_->addIncoming(rest, ir.GetInsertBlock());
  ir.CreateCondBr(ir.CreateIsNotNull(rest), waiting_->getParent(), after);
  ir.SetInsertPoint(after);

  SmallVector<Parts, 1> results;
  for (std::vector<LaneArray>& arrays : outputs_) {
    Parts& vectors = results.emplace_back();
    for (LaneArray& array : arrays) vectors.push_back(array.read_all());
  }
  return results;
}

}  // namespace weft::compiler
