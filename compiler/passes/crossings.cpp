#include "compiler/passes/crossings.h"

#include <llvm/ADT/SparseBitVector.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/analysis/item_parameters.h"

namespace weft::compiler {

using namespace llvm;

namespace {

using BarrierSet = SparseBitVector<>;

// In instructions that differ between lanes. Uniform ones are computed outside the work-item loop, so count for little.
constexpr int kRecomputeBudget = 40;
constexpr int kVaryingCost = 4;

bool follows_from_parameters(const Value* value, const Shapes& shapes, int& budget) {
  const auto* instruction = dyn_cast<Instruction>(value);
  if (!instruction) return true;
  budget -= shapes.stride(value) ? 1 : kVaryingCost;
  if (instruction->hasMetadata(LLVMContext::MD_invariant_load) && shapes.is_uniform(value)) {
    int for_address = kRecomputeBudget;
    return follows_from_parameters(instruction->getOperand(0), shapes, for_address);
  }
  const bool is_cheap =
      isa<BinaryOperator, CastInst, CmpInst, GetElementPtrInst, SelectInst, FreezeInst, MinMaxIntrinsic>(value);
  return is_cheap && budget >= 0 && all_of(instruction->operand_values(), [&](const Value* operand) {
           return follows_from_parameters(operand, shapes, budget);
         });
}

// Walks back from the value's uses to its definition.
BarrierSet barriers_crossed(const Instruction& value, const DenseMap<const BasicBlock*, unsigned>& barrier_before) {
  SmallVector<const BasicBlock*> pending;
  for (const Use& use : value.uses()) {
    const auto* phi = dyn_cast<PHINode>(use.getUser());
    pending.push_back(phi ? phi->getIncomingBlock(use) : cast<Instruction>(use.getUser())->getParent());
  }
  BarrierSet crossed;
  SmallPtrSet<const BasicBlock*, 16> seen = {value.getParent()};
  while (!pending.empty()) {
    const BasicBlock* block = pending.pop_back_val();
    if (!seen.insert(block).second) continue;
    if (const auto barrier = barrier_before.find(block); barrier != barrier_before.end()) crossed.set(barrier->second);
    append_range(pending, predecessors(block));
  }
  return crossed;
}

void share_slots(std::vector<Crossing>& values, std::vector<BarrierSet> slot_barriers) {
  DenseMap<const Value*, unsigned> index_of;
  for (auto [index, crossing] : enumerate(values)) {
    crossing.slot = index;
    if (crossing.way == Crossing::Way::for_each_item) index_of[crossing.value] = index;
  }
  const auto slot_of = [&](unsigned index) {
    while (values[index].slot != index) index = values[index].slot;
    return index;
  };
  for (const auto [index, crossing] : enumerate(values)) {
    const auto* phi = dyn_cast<PHINode>(crossing.value);
    if (!phi || !index_of.contains(phi)) continue;
    for (const Value* incoming : phi->incoming_values()) {
      if (!index_of.contains(incoming)) continue;
      const unsigned own = slot_of(index);
      const unsigned other = slot_of(index_of[incoming]);
      if (slot_barriers[own].intersects(slot_barriers[other])) continue;
      slot_barriers[own] |= slot_barriers[other];
      values[other].slot = own;
    }
  }
  for (auto [index, crossing] : enumerate(values)) crossing.slot = slot_of(index);
}

}  // namespace

Crossings find_crossings(Function& item, ArrayRef<CallInst*> barriers, const Facts& facts) {
  Crossings crossings;
  if (barriers.empty()) return crossings;
  const Shapes in_group(item, across(Scope::group, item, facts));

  DenseMap<const BasicBlock*, unsigned> barrier_before;
  for (const auto [index, barrier] : enumerate(barriers)) {
    barrier_before[barrier->getParent()->getSingleSuccessor()] = index;
    crossings.items_stay_together &= in_group.runs_with_all_lanes(barrier->getParent());
  }

  // Lanes that stop at different barriers go on at different times, so they are no more in step than a row is.
  const Shapes in_vector(item, across(crossings.items_stay_together ? Scope::vector : Scope::row, item, facts));

  crossings.at_barrier.resize(barriers.size());
  std::vector<BarrierSet> crossed;
  for (Instruction& value : instructions(item)) {
    BarrierSet set = barriers_crossed(value, barrier_before);
    if (set.empty()) continue;
    for (const unsigned barrier : set) crossings.at_barrier[barrier].push_back(crossings.values.size());
    int budget = kRecomputeBudget;
    Crossing::Way way = in_group.is_uniform(&value) ? Crossing::Way::shared : Crossing::Way::for_each_item;
    if (follows_from_parameters(&value, in_vector, budget)) way = Crossing::Way::recomputed;
    crossings.values.push_back({&value, way, in_vector.stride(&value)});
    crossed.push_back(std::move(set));
  }
  share_slots(crossings.values, std::move(crossed));
  return crossings;
}

}  // namespace weft::compiler
