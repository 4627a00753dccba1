#include "compiler/passes/entry.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/analysis/item_parameters.h"
#include "compiler/passes/counting.h"
#include "compiler/passes/item_loops.h"
#include "compiler/target/machine.h"

namespace weft::compiler {

using namespace llvm;

namespace {

constexpr size_t kMaxInlinedRegions = 24;

enum EntryParameter : unsigned { kLaunchPointer, kLocalArgumentMemory, kScratch, kGroups };

// A store under a mask writes back what lies beside it, which must not be memory that it is said not to alias.
uint64_t item_memory_start(const EntryPlan& plan) {
  const uint64_t local_bytes = plan.local_memory.bytes();
  return alignTo(local_bytes == 0 ? 0 : local_bytes + abi::kScratchMargin, plan.item_memory.alignment());
}

class EntryBuilder {
 public:
  EntryBuilder(const EntryPlan& plan, Function& entry)
      : plan_(plan),
        entry_(entry),
        signature_(*plan.regions.all.front().function->getFunctionType()),
        ir_(BasicBlock::Create(entry.getContext(), "entry", &entry)),
        parameters_(kFirstArgument) {}

  void build() {
    AllocaInst* group_memory = ir_.CreateAlloca(ArrayType::get(ir_.getInt8Ty(), plan_.regions.group_memory.bytes()));
    group_memory->setAlignment(plan_.regions.group_memory.alignment());
    group_memory_ = group_memory;
    ir_.CreateMemSet(group_memory, ir_.getInt8(0), Regions::flag_offset(plan_.regions.all.size()), Align());
    read_launch();
    read_arguments();
    parameters_.push_back(group_memory);
    if (plan_.counters.empty()) {
      loop_over_groups();
    } else {
      count_over_all_chunks();
    }
    if (plan_.variant.choices.streams_output) create_store_fence(ir_);
    ir_.CreateRetVoid();
    if (region_calls_.size() > kMaxInlinedRegions) return;
    for (CallInst* call : region_calls_) {
      InlineFunctionInfo unused;
      InlineFunction(*call, unused, false, nullptr, false);
    }
  }

 private:
  Value* field(size_t offset, Type* type) {
    return ir_.CreateLoad(type, byte_at(ir_, entry_.getArg(kLaunchPointer), offset));
  }
  void set(unsigned parameter, Value* value) {
    Type* type = signature_.getParamType(parameter);
    parameters_[parameter] =
        type->isPointerTy() ? ir_.CreateAddrSpaceCast(value, type) : ir_.CreateZExtOrTrunc(value, type);
  }
  Value* wide(unsigned parameter) { return ir_.CreateZExt(parameters_[parameter], ir_.getInt64Ty()); }

  void read_launch() {
    Type* word = ir_.getInt64Ty();
    set(kLaunchRecord, entry_.getArg(kLaunchPointer));
    set(kLocalMemory, entry_.getArg(kScratch));
    set(kLocalMemoryBytes, ir_.getInt64(plan_.local_memory.bytes()));
    set(kLocalArguments, entry_.getArg(kLocalArgumentMemory));
    set(kLocalArgumentBytes, field(offsetof(abi::Launch, local_argument_bytes), word));
    set(kItemMemory, byte_at(ir_, entry_.getArg(kScratch), item_memory_start(plan_)));
    set(kItemMemoryBytes, ir_.getInt64(plan_.item_memory.bytes()));
    set(kDimensions, field(offsetof(abi::Launch, dimensions), word));
    for (unsigned dimension = 0; dimension < 3; ++dimension) {
      const auto element = [&](size_t offset) { return field(offset + dimension * sizeof(uint64_t), word); };
      const uint64_t known = plan_.variant.facts.local_size[dimension];
      set(kGlobalOffset + dimension, element(offsetof(abi::Launch, global_offset)));
      set(kGlobalSize + dimension, element(offsetof(abi::Launch, global_size)));
      set(kEnqueuedSize + dimension, known != 0 ? ir_.getInt64(known) : element(offsetof(abi::Launch, local_size)));
      set(kGroupCount + dimension, element(offsetof(abi::Launch, group_count)));
    }
  }

  void read_arguments() {
    Value* block = field(offsetof(abi::Launch, arguments), ir_.getPtrTy());
    for (const ArgumentInfo& argument : plan_.kernel.arguments) {
      Type* type = signature_.getParamType(parameters_.size());
      Value* place = byte_at(ir_, block, argument.offset);
      if (argument.kind == ArgumentKind::local_pointer) {
        parameters_.push_back(ir_.CreatePtrAdd(parameters_[kLocalArguments], ir_.CreateLoad(ir_.getInt64Ty(), place)));
      } else if (argument.kind == ArgumentKind::value && type->isPointerTy()) {
        parameters_.push_back(ir_.CreateAddrSpaceCast(place, type));
      } else {
        parameters_.push_back(ir_.CreateAlignedLoad(type, place, Align()));
      }
    }
  }

  Value* chunk_field(size_t offset, Type* type) {
    return ir_.CreateLoad(type, byte_at(ir_, entry_.getArg(kGroups), offset));
  }

  void count_over_all_chunks() {
    for (const PrivateCounters& counters : plan_.counters) clear_counters(ir_, counters, parameters_[kLocalMemory]);
    repeat(ir_, "chunk", {}, [&](LoopValues&) {
      loop_over_groups();
      Value* advance = chunk_field(offsetof(abi::Chunks, advance), ir_.getPtrTy());
      return ir_.CreateCall(FunctionType::get(ir_.getInt1Ty(), {ir_.getPtrTy()}, false), advance,
                            {entry_.getArg(kGroups)});
    });
    for (const PrivateCounters& counters : plan_.counters)
      flush_counters(ir_, counters, parameters_[kLocalMemory], parameters_[counters.parameter]);
  }

  void loop_over_groups() {
    Value* first = chunk_field(offsetof(abi::Chunks, first), ir_.getInt64Ty());
    Value* end = chunk_field(offsetof(abi::Chunks, end), ir_.getInt64Ty());
    const LoopValues counts = {wide(kGroupCount), wide(kGroupCount + 1)};
    Value* row = ir_.CreateUDiv(first, counts[0]);
    const LoopValues start = {first, ir_.CreateURem(first, counts[0]), ir_.CreateURem(row, counts[1]),
                              ir_.CreateUDiv(row, counts[1])};
    repeat(ir_, "group", start, [&](LoopValues& values) {
      const MutableArrayRef<Value*> ids = MutableArrayRef(values).drop_front();
      describe_group(ids);
      run_regions();
      count_on(ir_, ids, counts);
      values[0] = plus(ir_, values[0], 1);
      return ir_.CreateICmpULT(values[0], end);
    });
  }

  void describe_group(ArrayRef<Value*> ids) {
    for (unsigned dimension = 0; dimension < 3; ++dimension) {
      Value* size = wide(kEnqueuedSize + dimension);
      Value* before = ir_.CreateMul(ids[dimension], size);
      if (plan_.variant.facts.local_size[dimension] == 0) {
        size = ir_.CreateBinaryIntrinsic(Intrinsic::umin, size, ir_.CreateSub(wide(kGlobalSize + dimension), before));
      }
      set(kGroupId + dimension, ids[dimension]);
      set(kGroupSize + dimension, size);
      set(kGroupOrigin + dimension, ir_.CreateAdd(before, wide(kGlobalOffset + dimension)));
    }
  }

  void run_regions() {
    const Regions& regions = plan_.regions;
    SmallVector<BasicBlock*> starts;
    for (size_t index = 0; index < regions.all.size(); ++index)
      starts.push_back(new_block(ir_, "region." + Twine(index)));
    BasicBlock* done = new_block(ir_, "group.end");
    BasicBlock* choose = regions.items_stay_together ? nullptr : new_block(ir_, "choose");
    const auto flag = [&](unsigned region) { return byte_at(ir_, group_memory_, Regions::flag_offset(region)); };
    const auto go_if_flagged = [&](unsigned region) {
      BasicBlock* otherwise = new_block(ir_, "unflagged");
      ir_.CreateCondBr(ir_.CreateIsNotNull(ir_.CreateLoad(ir_.getInt8Ty(), flag(region))), starts[region], otherwise);
      ir_.SetInsertPoint(otherwise);
    };

    ir_.CreateBr(starts.front());
    for (const auto [index, region] : enumerate(regions.all)) {
      ir_.SetInsertPoint(starts[index]);
      ir_.CreateStore(ir_.getInt8(0), flag(index));
      run_for_all_items(region);
      if (choose) {
        ir_.CreateBr(choose);
        continue;
      }
      ArrayRef<unsigned> successors = region.successors;
      BasicBlock* last = region.may_return || successors.empty() ? done : starts[successors.consume_back()];
      for_each(successors, go_if_flagged);
      ir_.CreateBr(last);
    }
    if (choose) {
      ir_.SetInsertPoint(choose);
      for (unsigned region = 1; region < regions.all.size(); ++region) go_if_flagged(region);
      ir_.CreateBr(done);
    }
    ir_.SetInsertPoint(done);
  }

  void run_for_all_items(const Region& region) {
    SmallVector<Value*> arguments = parameters_;
    for (const auto [type, offset] : region.shared_values) {
      arguments.push_back(ir_.CreateLoad(type, byte_at(ir_, group_memory_, offset)));
    }
    Function* loops = wrap_in_item_loops(region, plan_);
    for (auto [parameter, argument] : zip_equal(loops->args(), arguments)) {
      if (parameter.use_empty()) argument = PoisonValue::get(parameter.getType());
    }
    region_calls_.push_back(ir_.CreateCall(loops, arguments));
  }

  const EntryPlan& plan_;
  Function& entry_;
  const FunctionType& signature_;
  IRBuilder<> ir_;
  SmallVector<Value*> parameters_;  // For the regions.
  Value* group_memory_ = nullptr;
  SmallVector<CallInst*> region_calls_;
};

}  // namespace

KernelLayout scratch_layout(const EntryPlan& plan) {
  KernelLayout layout{plan.width, plan.variant.choices.lane_axis, plan.variant.choices.rows, item_memory_start(plan)};
  if (plan.keeps_items()) {
    layout.scratch_bytes_per_item = divideCeil(plan.item_memory.bytes(), plan.width);
  } else {
    layout.fixed_scratch_bytes += plan.item_memory.bytes() * plan.variant.choices.rows;
  }
  return layout;
}

Function* build_entry(const EntryPlan& plan, const Twine& name) {
  Module& module = *plan.regions.all.front().function->getParent();
  IRBuilder<> ir(module.getContext());
  Type* pointer = ir.getPtrTy();
  Function* entry = Function::Create(FunctionType::get(ir.getVoidTy(), {pointer, pointer, pointer, pointer}, false),
                                     GlobalValue::ExternalLinkage, name, module);
  entry->setDoesNotThrow();
  for (const unsigned memory : {kLocalArgumentMemory, kScratch}) {
    entry->addParamAttr(memory, Attribute::getWithAlignment(module.getContext(), Align(abi::kMaxAlignment)));
  }
  EntryBuilder(plan, *entry).build();
  return entry;
}

}  // namespace weft::compiler
