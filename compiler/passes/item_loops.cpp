#include "compiler/passes/item_loops.h"

#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/analysis/item_parameters.h"
#include "compiler/passes/counting.h"

namespace weft::compiler {

using namespace llvm;

namespace {

class ItemLoops {
 public:
  ItemLoops(const Region& region, const EntryPlan& plan, Function& function)
      : region_(region),
        plan_(plan),
        ir_(BasicBlock::Create(function.getContext(), "entry", &function)),
        arguments_(make_pointer_range(function.args())),
        group_memory_(arguments_[region.group_memory()->getArgNo()]) {}

  void build() {
    measure_group();
    arguments_[kLane] = arguments_[kAcross] = arguments_[kBeyond] = ir_.getInt32(0);
    const size_t highest = row_counts_[1] == ir_.getInt32(1) ? 0 : 1;
    if (highest == 0 && row_counts_[0] == ir_.getInt32(1)) {
      run_row();
    } else {
      repeat(ir_, "rows", LoopValues(highest + 1, ir_.getInt32(0)), [&](LoopValues& place) {
        copy(place, arguments_.begin() + kAcross);
        run_row();
        count_on(ir_, place, ArrayRef(row_counts_).take_front(highest),
                 region_.row_block ? plan_.variant.choices.rows : 1);
        return ir_.CreateICmpULT(place[highest], row_counts_[highest]);
      });
    }
    ir_.CreateRetVoid();
    InlineFunctionInfo unused;
    InlineFunction(*call_, unused, false, nullptr, false);
  }

 private:
  Value* wide(Value* value) { return ir_.CreateZExt(value, ir_.getInt64Ty()); }

  void measure_group() {
    const auto size = [&](unsigned dimension) {
      const uint64_t known = plan_.variant.facts.local_size[dimension];
      return known != 0 ? ir_.getInt32(known) : arguments_[kGroupSize + dimension];
    };
    const auto [along, across, beyond] = dimension_order(plan_.variant.choices.lane_axis);
    Value* row_length = size(along);
    row_counts_ = {size(across), size(beyond)};
    if (plan_.variant.choices.lane_axis == LaneAxis::linear) {
      row_length = ir_.CreateMul(row_length, ir_.CreateMul(row_counts_[0], row_counts_[1]));
      row_counts_ = {ir_.getInt32(1), ir_.getInt32(1)};
    }
    arguments_[kRowLength] = row_length;
    Value* vectors = ir_.CreateUDiv(plus(ir_, wide(row_length), plan_.width - 1), ir_.getInt64(plan_.width));
    row_pitch_ =
        ir_.CreateMul(plan_.keeps_items() ? vectors : ir_.getInt64(1), ir_.getInt64(plan_.item_memory.bytes()));
  }

  void run_row() {
    Value* memory = arguments_[kItemMemory];
    if (plan_.keeps_items()) {
      Value* row = ir_.CreateAdd(ir_.CreateMul(arguments_[kBeyond], row_counts_[0]), arguments_[kAcross]);
      memory = ir_.CreateInBoundsPtrAdd(memory, ir_.CreateMul(wide(row), row_pitch_));
    }
    if (region_.row_block) arguments_.append({ir_.CreateSub(row_counts_[0], arguments_[kAcross]), row_pitch_});

    repeat(ir_, "items", {ir_.getInt32(0), memory}, [&](LoopValues& values) {
      arguments_[kAlong] = values[0];
      arguments_[kItemMemory] = values[1];
      Value* idle = byte_at(ir_, group_memory_, Regions::kRestIsIdle);
      if (region_.may_idle) ir_.CreateStore(ir_.getInt8(0), idle);
      call_ = ir_.CreateCall(region_.row_block ? region_.row_block : region_.function, arguments_);
      values = {plus(ir_, values[0], plan_.width),
                byte_at(ir_, values[1], plan_.keeps_items() ? plan_.item_memory.bytes() : 0)};
      Value* more = ir_.CreateICmpSLT(values[0], arguments_[kRowLength]);
      return region_.may_idle ? ir_.CreateAnd(more, ir_.CreateIsNull(ir_.CreateLoad(ir_.getInt8Ty(), idle))) : more;
    });
  }

  const Region& region_;
  const EntryPlan& plan_;
  IRBuilder<> ir_;
  SmallVector<Value*> arguments_;
  Value* group_memory_;
  LoopValues row_counts_;       // Across, and beyond.
  Value* row_pitch_ = nullptr;  // In item memory.
  CallInst* call_ = nullptr;
};

}  // namespace

Function* wrap_in_item_loops(const Region& region, const EntryPlan& plan) {
  Function& inner = *region.function;
  Function* loops =
      Function::Create(inner.getFunctionType(), inner.getLinkage(), inner.getName() + ".items", inner.getParent());
  loops->setDoesNotThrow();
  ItemLoops(region, plan, *loops).build();
  return loops;
}

}  // namespace weft::compiler
