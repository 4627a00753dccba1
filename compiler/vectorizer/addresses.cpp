#include "compiler/vectorizer/addresses.h"

#include <llvm/IR/IntrinsicInst.h>

#include "compiler/ir_contract.h"
#include "compiler/vectorizer/lanes.h"

namespace weft::compiler {

using namespace llvm;

namespace {

// Recomputes an address for one lane from scalars, which is cheaper than taking it out of a vector of pointers.
class LaneEvaluator {
 public:
  // `leaf` gives the lane's value of whatever is not recomputed.
  LaneEvaluator(Lanes& lanes, function_ref<bool(const Instruction&)> recomputes, function_ref<Value*(Value*)> leaf)
      : lanes_(lanes), recomputes_(recomputes), leaf_(leaf) {}

  Value* evaluate(Value* value, unsigned depth = 0) {
    if (lanes_.shapes.is_uniform(value)) return lanes_.scalar(value);
    if (Value* known = known_.lookup(value)) return known;
    const auto* instruction = dyn_cast<Instruction>(value);
    Value* result = instruction && depth < kMaxAddressDepth && is_recomputable(*instruction, lanes_.shapes) &&
                            recomputes_(*instruction)
                        ? lanes_.copy(
                              *instruction, [&](Value* operand) { return evaluate(operand, depth + 1); })
                        : leaf_(value);
    return known_[value] = result;
  }

 private:
  Lanes& lanes_;
  function_ref<bool(const Instruction&)> recomputes_;
  function_ref<Value*(Value*)> leaf_;
  SmallDenseMap<Value*, Value*, 16> known_;
};

Value* advance(IRBuilderBase& ir, Value* value, Value* steps, int64_t stride) {
  Value* distance = ir.CreateMul(ir.CreateZExt(steps, ir.getInt64Ty()), ir.getInt64(stride));
  if (value->getType()->isPointerTy()) return ir.CreatePtrAdd(value, distance);
  return ir.CreateAdd(value, ir.CreateTrunc(distance, value->getType()));
}

}  // namespace

Value* address_with(Lanes& lanes, Value* pointer, const Butterfly& butterfly, Value* index) {
  const auto leaf = [&](Value* value) {
    return value == butterfly.index ? index : lanes.in_lane(value, lanes.first_active());
  };
  return LaneEvaluator(
             lanes, [&](const Instruction& step) { return &step != butterfly.index; }, leaf)
      .evaluate(pointer);
}

Value* confirm_guesses(Lanes& lanes, ArrayRef<Guess> guesses) {
  IRBuilderBase& ir = lanes.ir;
  Value* first = lanes.first_active();
  Value* wrong = nullptr;
  for (const auto& [value, stride] : guesses) {
    Value* start = advance(ir, lanes.in_lane(value, first), first, -stride);
    Value* differs = ir.CreateICmpNE(lanes.vector(value), lanes.sequence(start, stride));
    wrong = wrong ? ir.CreateOr(wrong, differs) : differs;
  }
  return ir.CreateNot(lanes.any(lanes.active_where(wrong)));
}

Value* in_first_active_lane(Lanes& lanes, Value* address) {
  Value* first = lanes.first_active();
  const auto has_scalar = [&](const Value* value) { return !lanes.mask && lanes.shapes.is_strided(value); };
  const auto recomputes = [&](const Instruction& instruction) { return !has_scalar(&instruction); };
  const auto leaf = [&](Value* value) {
    if (has_scalar(value)) return lanes.scalar(value);
    if (isa<Argument>(value))
      return advance(lanes.ir, lanes.scalar(value), first, lanes.shapes.stride(value).value_or(0));
    return lanes.in_lane(value, first);
  };
  return LaneEvaluator(lanes, recomputes, leaf).evaluate(address);
}

Value* first_address(Lanes& lanes, Value* pointer, int64_t stride) {
  // An inactive lane 0 may have wrapped around, so go by the first active one.
  Value* address = in_first_active_lane(lanes, pointer);
  return lanes.mask ? advance(lanes.ir, address, lanes.first_active(), -stride) : address;
}

void prefetch_for_atomics(Lanes& lanes, ArrayRef<Value*> addresses) {
  IRBuilderBase& ir = lanes.ir;
  for (Value* address : addresses) {
    if (address->getType()->getPointerAddressSpace() != kGlobalSpace) continue;
    ir.CreateIntrinsic(Intrinsic::prefetch, address->getType(),
                       {address, /*write*/ ir.getInt32(1), /*keep*/ ir.getInt32(3), /*data*/ ir.getInt32(1)});
  }
}

SmallVector<Value*, 16> lane_addresses(Lanes& lanes, Value* pointer, const Instruction& user) {
  const Loop* loop = lanes.shapes.tree().loops()[user.getParent()];
  // Scalar steps pay where they fold into the addressing mode, or leave only loop invariants to extract.
  const auto recomputes = [&](const Instruction& instruction) {
    const auto varying = make_filter_range(instruction.operand_values(),
                                           [&](const Value* operand) { return !lanes.shapes.is_uniform(operand); });
    if (!hasSingleElement(varying)) return false;
    if (isa<GetElementPtrInst, CastInst>(instruction)) return true;
    return !lanes.mask && loop && loop->contains(&instruction) && loop->isLoopInvariant(*varying.begin());
  };
  SmallDenseMap<Value*, Value*> vectors;
  SmallVector<Value*, 16> addresses;
  for (unsigned lane = 0; lane < lanes.width; ++lane) {
    const auto leaf = [&](Value* value) {
      Value*& vector = vectors[value];
      if (!vector) {
        vector = lanes.vector(value);
        if (lanes.mask) vector = lanes.where_active(vector, lanes.splat(lanes.in_lane(value, lanes.first_active())));
      }
      return lanes.ir.CreateExtractElement(vector, lane);
    };
    addresses.push_back(LaneEvaluator(lanes, recomputes, leaf).evaluate(pointer));
  }
  return addresses;
}

}  // namespace weft::compiler
