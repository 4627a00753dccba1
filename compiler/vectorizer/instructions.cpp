#include "compiler/vectorizer/instructions.h"

#include <llvm/IR/IntrinsicInst.h>

#include "compiler/analysis/calls.h"
#include "compiler/analysis/marks.h"
#include "compiler/ir_contract.h"
#include "compiler/vectorizer/lane_loop.h"

namespace weft::compiler {

using namespace llvm;

namespace {

Value* gather_all_lanes(Lanes& lanes, CallInst& call) {
  Value* fill = lanes.vector(call.getArgOperand(1));
  // Built-ins read the elements of absent work-items too, so they must not be poison.
  Value* present = lanes.ir.CreateFreeze(lanes.where_active(lanes.vector(call.getArgOperand(0)), fill));
  SmallVector<int, 16> order;
  for (unsigned index = 0; index < cast<FixedVectorType>(call.getType())->getNumElements(); ++index) {
    order.push_back(static_cast<int>(std::min(index, lanes.width)));
  }
  return lanes.ir.CreateShuffleVector(present, fill, order);
}

Value* lane_zero_or_uniform(Lanes& lanes, Instruction& instruction) {
  if (is_stride_hint(instruction)) {
    Value* lane = lanes.shapes.is_uniform(&instruction) ? lanes.first_active() : lanes.ir.getInt32(0);
    return lanes.in_lane(instruction.getOperand(0), lane);
  }
  if (calls_prefix(instruction, primitive::kAllLanesPrefix))
    return gather_all_lanes(lanes, cast<CallInst>(instruction));
  return lanes.copy(instruction, [&](Value* operand) { return lanes.scalar(operand); });
}

std::optional<Parts> vector_form(Lanes& lanes, Instruction& instruction) {
  if (is_stride_hint(instruction)) return lanes.parts(instruction.getOperand(0));
  if (auto* load = dyn_cast<LoadInst>(&instruction)) return widen_load(lanes, *load);
  if (auto* store = dyn_cast<StoreInst>(&instruction)) return widen_store(lanes, *store);
  if (auto* atomic = dyn_cast<AtomicRMWInst>(&instruction)) return widen_atomic(lanes, *atomic);
  if (auto* call = dyn_cast<CallInst>(&instruction)) return widen_call(lanes, *call);
  if (std::optional<Parts> moved = widen_components(lanes, instruction)) return moved;
  return widen_arithmetic(lanes, instruction);
}

SmallVector<Type*, 4> result_types(const Instruction& instruction) {
  return instruction.use_empty() ? SmallVector<Type*, 4>() : part_types(instruction.getType());
}

Parts run_unrolled(Lanes& lanes, Instruction& instruction) {
  Parts results;
  for (Type* type : result_types(instruction)) results.push_back(PoisonValue::get(lanes.vector_type(type)));
  Value* pointer = isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction) ? instruction.getOperand(0) : nullptr;
  const auto addresses = pointer ? lane_addresses(lanes, pointer, instruction) : SmallVector<Value*, 16>();
  if (pointer && !lanes.shapes.stride(pointer)) prefetch_for_atomics(lanes, addresses);
  for (unsigned lane = 0; lane < lanes.width; ++lane) {
    Value* result = lanes.copy(instruction, [&](Value* operand) {
      return operand == pointer ? addresses[lane] : lanes.in_lane(operand, lanes.ir.getInt32(lane));
    });
    if (results.empty()) continue;
    for (auto [part, scalar] : zip_equal(results, lanes.take_apart(result))) {
      part = lanes.ir.CreateInsertElement(part, scalar, lane);
    }
  }
  return results;
}

Parts run_in_each_lane(Lanes& lanes, Instruction& instruction) {
  if (!is_report(instruction)) lanes.remarks.add_by_lane(instruction);
  return lanes.mask || isa<CallInst>(instruction) ? run_in_loop(lanes, instruction) : run_unrolled(lanes, instruction);
}

}  // namespace

Parts run_in_loop(Lanes& lanes, Instruction& instruction) {
  LaneLoop loop(lanes, is_report(instruction));
  Value* result = lanes.copy(instruction, [&](Value* operand) { return loop.input(operand); });
  if (instruction.use_empty()) return loop.finish(), Parts();
  loop.output(result);
  return loop.finish().front();
}

void widen_instruction(Lanes& lanes, Instruction& instruction) {
  // These state facts about one work-item, which inactive lanes would break.
  if (isa<AssumeInst, NoAliasScopeDeclInst, LifetimeIntrinsic>(instruction)) return;
  if (callee_name(instruction) == mark::kWarpStep) return;

  lanes.ir.SetCurrentDebugLocation(instruction.getDebugLoc());
  const Stride stride = lanes.shapes.stride(&instruction);
  if (stride) lanes.define_scalar(&instruction, lane_zero_or_uniform(lanes, instruction));
  if (stride == 0) return;
  std::optional<Parts> parts = vector_form(lanes, instruction);
  lanes.define(&instruction, parts ? std::move(*parts) : run_in_each_lane(lanes, instruction));
}

}  // namespace weft::compiler
