#include "compiler/passes/barrier_regions.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "compiler/analysis/calls.h"
#include "compiler/analysis/item_parameters.h"
#include "compiler/contracts.h"
#include "compiler/ir_contract.h"
#include "compiler/passes/crossings.h"

namespace weft::compiler {

using namespace llvm;

namespace {

// The region that a work-item waits for, once it has returned. No barrier leads to the first region.
constexpr unsigned kRetired = 0;

SmallVector<CallInst*> barriers_by_priority(Function& item) {
  SmallVector<CallInst*> barriers;
  for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&item)) {
    for (Instruction& instruction : *block) {
      if (callee_name(instruction) == mark::kLooseBarrier) barriers.push_back(cast<CallInst>(&instruction));
    }
  }
  barriers.append(calls_to(item, primitive::kBarrier));
  return barriers;
}

// What all regions of a kernel share. Region r + 1 starts after barrier r.
struct Split {
  Split(Function& item, unsigned width, bool rows_end_early)
      : item(item), width(width), rows_end_early(rows_end_early), barriers(barriers_by_priority(item)) {}

  Function& item;
  unsigned width;
  bool rows_end_early;
  SmallVector<CallInst*> barriers;
  Crossings crossings;
  Regions regions;
  DenseMap<const BasicBlock*, unsigned> region_after;
  DenseMap<unsigned, uint64_t> slot_offsets;
  uint64_t waiting_offset = 0;
};

// A mask is kept as wide as the values that it is likely to select.
Type* stored_type(Type* type) { return type->isIntOrIntVectorTy(1) ? type->getWithNewBitWidth(32) : type; }

// Copies one region out of the item function. Within it, each crossing value lives in a variable.
class RegionBuilder {
 public:
  RegionBuilder(Split& split, unsigned index)
      : split_(split), index_(index), region_(split.regions.all[index]), ir_(split.item.getContext()) {}

  void build() {
    SmallVector<Type*> types(split_.item.getFunctionType()->params());
    types.push_back(ir_.getPtrTy());
    for (const Region::SharedValue& shared : region_.shared_values) types.push_back(shared.type);
    function_ = Function::Create(FunctionType::get(ir_.getVoidTy(), types, false), GlobalValue::InternalLinkage,
                                 "region." + Twine(index_), split_.item.getParent());
    region_.function = function_;
    for (auto [original, argument] : zip_first(split_.item.args(), function_->args())) {
      argument.setName(original.getName());
      AttrBuilder facts(ir_.getContext());
      if (original.hasAttribute(Attribute::Range)) facts.addAttribute(original.getAttribute(Attribute::Range));
      if (original.getArgNo() != kAlong || !split_.rows_end_early) argument.addAttrs(facts);
      copies_[&original] = &argument;
    }

    ir_.SetInsertPoint(BasicBlock::Create(ir_.getContext(), "entry", function_));
    skip_absent_items();
    if (index_ > 0) restore();
    copy_blocks();
    DominatorTree dominators(*function_);
    PromoteMemToReg(allocas_, dominators);
    drop_unchanged_saves();
  }

 private:
  Value* item_address(uint64_t offset, Type* type) {
    Value* start = ir_.CreatePtrAdd(function_->getArg(kItemMemory), ir_.getInt64(offset));
    if (split_.width == 1) return start;
    return ir_.CreateGEP(type, start, ir_.CreateZExt(function_->getArg(kLane), ir_.getInt64Ty()));
  }

  Value* slot_address(const Crossing& crossing) {
    return item_address(split_.slot_offsets.at(crossing.slot), stored_type(crossing.value->getType()));
  }

  Value* group_address(uint64_t offset) { return ir_.CreatePtrAdd(region_.group_memory(), ir_.getInt64(offset)); }

  Value* waiting_for() { return item_address(split_.waiting_offset, ir_.getInt32Ty()); }

  void return_unless(Value* condition) {
    BasicBlock* present = BasicBlock::Create(ir_.getContext(), "present", function_);
    BasicBlock* absent = BasicBlock::Create(ir_.getContext(), "absent", function_);
    ir_.CreateCondBr(condition, present, absent);
    ReturnInst::Create(ir_.getContext(), absent);
    ir_.SetInsertPoint(present);
  }

  void skip_absent_items() {
    Value* present = nullptr;
    if (split_.rows_end_early) present = ir_.CreateICmpSLT(function_->getArg(kAlong), function_->getArg(kRowLength));
    if (index_ > 0 && !split_.regions.items_stay_together) {
      Value* waits_here = ir_.CreateICmpEQ(ir_.CreateLoad(ir_.getInt32Ty(), waiting_for()), ir_.getInt32(index_));
      present = present ? ir_.CreateLogicalAnd(present, waits_here) : waits_here;
    }
    if (present) return_unless(present);
  }

  Value* recompute(Value* value) {
    const auto* original = dyn_cast<Instruction>(value);
    if (!original) return isa<Argument>(value) ? static_cast<Value*>(copies_[value]) : value;
    Instruction* copy = original->clone();
    for (Use& operand : copy->operands()) operand.set(recompute(operand));
    return ir_.Insert(copy, original->getName());
  }

  void restore() {
    Argument* shared = region_.group_memory() + 1;
    for (const unsigned index : split_.crossings.at_barrier[index_ - 1]) {
      const Crossing& crossing = split_.crossings.values[index];
      Type* type = crossing.value->getType();
      Value* value = nullptr;
      if (crossing.way == Crossing::Way::recomputed) {
        value = recompute(crossing.value);
      } else if (crossing.way == Crossing::Way::shared) {
        value = shared++;
      } else {
        value = ir_.CreateTrunc(ir_.CreateLoad(stored_type(type), slot_address(crossing)), type);
        if (crossing.stride && split_.width > 1) value = create_stride_hint(ir_, value, *crossing.stride);
        restored_slots_[value] = crossing.slot;
      }
      AllocaInst* variable =
          IRBuilder<>(&function_->getEntryBlock(), function_->getEntryBlock().begin()).CreateAlloca(type);
      ir_.CreateStore(value, variable);
      variables_[crossing.value] = variable;
      allocas_.push_back(variable);
    }
  }

  // A value that was live at the region's start is in its variable. Any other is defined before it is used.
  Value* current(Value* original) {
    if (AllocaInst* variable = variables_.lookup(original)) return ir_.CreateLoad(original->getType(), variable);
    return isa<Instruction, Argument>(original) ? static_cast<Value*>(copies_.lookup(original)) : original;
  }

  void stop_before(unsigned next) {
    const Region::SharedValue* shared = split_.regions.all[next].shared_values.begin();
    for (const unsigned index : split_.crossings.at_barrier[next - 1]) {
      const Crossing& crossing = split_.crossings.values[index];
      if (crossing.way == Crossing::Way::recomputed) continue;
      Value* value = current(crossing.value);
      if (crossing.way == Crossing::Way::shared) {
        ir_.CreateStore(value, group_address(shared++->offset));
      } else {
        Value* stored = ir_.CreateSExt(value, stored_type(value->getType()));
        saves_.emplace_back(ir_.CreateStore(stored, slot_address(crossing)), crossing.slot);
      }
    }
    ir_.CreateStore(ir_.getInt8(1), group_address(Regions::flag_offset(next)));
    region_.successors.push_back(next);
    leave(next);
  }

  void leave(unsigned next) {
    if (!split_.regions.items_stay_together) ir_.CreateStore(ir_.getInt32(next), waiting_for());
    ir_.CreateRetVoid();
  }

  void copy_blocks() {
    SetVector<BasicBlock*> blocks;
    blocks.insert(index_ == 0 ? &split_.item.getEntryBlock()
                              : split_.barriers[index_ - 1]->getParent()->getSingleSuccessor());
    for (size_t next = 0; next < blocks.size(); ++next) {
      copies_[blocks[next]] = CloneBasicBlock(blocks[next], copies_, "", function_);
      if (!split_.region_after.contains(blocks[next])) blocks.insert_range(successors(blocks[next]));
    }
    ir_.CreateBr(copy_of(blocks.front()));
    for (BasicBlock* block : blocks) connect(*block, blocks);
    for (BasicBlock* block : blocks) {
      Instruction* last = copy_of(block)->getTerminator();
      ir_.SetInsertPoint(last);
      if (const unsigned next = split_.region_after.lookup(block)) {
        cast<Instruction>(copies_[split_.barriers[next - 1]])->eraseFromParent();
        ir_.SetCurrentDebugLocation(split_.barriers[next - 1]->getDebugLoc());
        stop_before(next);
        last->eraseFromParent();
      } else if (isa<ReturnInst, UnreachableInst>(last)) {
        region_.may_return = true;
        leave(kRetired);
        last->eraseFromParent();
      }
    }
  }

  BasicBlock* copy_of(const BasicBlock* block) { return cast<BasicBlock>(copies_[block]); }

  void connect(BasicBlock& block, const SetVector<BasicBlock*>& blocks) {
    for (Instruction& original : block) {
      auto* copy = cast<Instruction>(copies_[&original]);
      copy->dropDbgRecords();
      if (auto* phi = dyn_cast<PHINode>(copy)) {
        phi->removeIncomingValueIf([&](unsigned at) { return !blocks.contains(phi->getIncomingBlock(at)); }, false);
        SmallDenseMap<const BasicBlock*, Value*> by_block;
        for (Use& incoming : phi->incoming_values()) {
          BasicBlock* from = copy_of(phi->getIncomingBlock(incoming));
          ir_.SetInsertPoint(from->getTerminator());
          Value*& value = by_block[from];
          if (!value) value = current(incoming);
          incoming.set(value);
          phi->setIncomingBlock(incoming.getOperandNo(), from);
        }
      } else {
        ir_.SetInsertPoint(copy);
        for (Use& operand : copy->operands()) {
          const auto* target = dyn_cast<BasicBlock>(operand);
          if (!target) operand.set(current(operand));
          if (target && !split_.region_after.contains(&block)) operand.set(copy_of(target));
        }
      }
      if (AllocaInst* variable = variables_.lookup(&original)) {
        ir_.SetInsertPoint(isa<PHINode>(copy) ? copy->getParent()->getFirstInsertionPt()
                                              : std::next(copy->getIterator()));
        ir_.CreateStore(copy, variable);
      }
    }
  }

  void drop_unchanged_saves() {
    for (const auto& [save, slot] : saves_) {
      Value* value = save->getValueOperand();
      if (auto* widened = dyn_cast<SExtInst>(value); widened && widened->getSrcTy()->isIntOrIntVectorTy(1)) {
        value = widened->getOperand(0);
      }
      const auto restored = restored_slots_.find(value);
      if (restored != restored_slots_.end() && restored->second == slot) save->eraseFromParent();
    }
  }

  Split& split_;
  unsigned index_;
  Region& region_;
  IRBuilder<> ir_;
  Function* function_ = nullptr;
  ValueToValueMapTy copies_;
  DenseMap<const Value*, AllocaInst*> variables_;
  SmallVector<AllocaInst*> allocas_;
  DenseMap<const Value*, unsigned> restored_slots_;
  SmallVector<std::pair<StoreInst*, unsigned>> saves_;
};

void lay_out_memory(Split& split, MemoryArea& item_memory) {
  const DataLayout& layout = split.item.getDataLayout();
  const auto add_for_each_lane = [&](Type* type) {
    const uint64_t bytes = layout.getTypeAllocSize(type) * split.width;
    return item_memory.add(
        bytes, std::max(layout.getPrefTypeAlign(type), commonAlignment(Align(target::kCacheLineBytes), bytes)));
  };
  Regions& regions = split.regions;
  regions.group_memory.add(Regions::flag_offset(regions.all.size()), Align());
  if (!regions.items_stay_together) split.waiting_offset = add_for_each_lane(Type::getInt32Ty(split.item.getContext()));
  for (const auto [barrier, live] : enumerate(split.crossings.at_barrier)) {
    for (const unsigned index : live) {
      const Crossing& crossing = split.crossings.values[index];
      Type* type = crossing.value->getType();
      if (crossing.way == Crossing::Way::shared) {
        const uint64_t offset = regions.group_memory.add(layout.getTypeAllocSize(type), layout.getPrefTypeAlign(type));
        regions.all[barrier + 1].shared_values.push_back({type, offset});
      } else if (crossing.way == Crossing::Way::for_each_item && !split.slot_offsets.contains(crossing.slot)) {
        split.slot_offsets[crossing.slot] = add_for_each_lane(stored_type(type));
      }
    }
  }
}

}  // namespace

Regions split_at_barriers(Function& item, const Variant& variant, unsigned width, MemoryArea& item_memory) {
  verify_none(item, IsaPred<AllocaInst>, "private variables are placed before the split");
  const uint64_t row_length = variant.known_row_length();
  Split split(item, width, (row_length != 0 ? row_length : variant.row_multiple()) % width != 0);
  for (CallInst* barrier : split.barriers)
    barrier->getParent()->splitBasicBlock(barrier->getNextNode(), "after.barrier");
  for (const auto [index, barrier] : enumerate(split.barriers)) split.region_after[barrier->getParent()] = index + 1;

  split.crossings = find_crossings(item, split.barriers, variant.facts);
  split.regions.all.resize(split.barriers.size() + 1);
  split.regions.items_stay_together = split.crossings.items_stay_together;
  lay_out_memory(split, item_memory);
  for (unsigned index = 0; index < split.regions.all.size(); ++index) RegionBuilder(split, index).build();
  item.deleteBody();
  return std::move(split.regions);
}

}  // namespace weft::compiler
