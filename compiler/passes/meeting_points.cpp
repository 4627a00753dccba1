#include "compiler/passes/meeting_points.h"

#include <llvm/ADT/SparseBitVector.h>
#include <llvm/IR/CFG.h>

#include "compiler/analysis/calls.h"
#include "compiler/analysis/item_parameters.h"
#include "compiler/analysis/remarks.h"
#include "compiler/ir_contract.h"

namespace weft::compiler {

using namespace llvm;

namespace {

constexpr unsigned kMaxCopies = 3;

}  // namespace

void add_meeting_points(Function& item, const Facts& facts, Remarks& remarks) {
  const SmallVector<CallInst*> barriers = calls_to(item, primitive::kBarrier);
  if (barriers.size() <= kMaxCopies) return;
  const Shapes shapes(item, across(Scope::group, item, facts));
  SmallPtrSet<const BasicBlock*, 16> has_barrier;
  for (const CallInst* barrier : barriers) has_barrier.insert(barrier->getParent());

  // The regions that the end of each block is in, not counting back edges.
  DenseMap<const BasicBlock*, SparseBitVector<>> regions_at;
  unsigned next_region = 0;
  for (const ControlNode* node : shapes.tree().in_order()) {
    if (node->is_loop()) continue;
    BasicBlock* block = node->block;
    SparseBitVector<> regions;
    for (const BasicBlock* from : predecessors(block)) regions |= regions_at.lookup(from);
    if (regions.count() > kMaxCopies && !has_barrier.contains(block) && shapes.runs_with_all_lanes(block)) {
      barriers.front()->clone()->insertBefore(block->getFirstNonPHIIt());
      has_barrier.insert(block);
      remarks.note(Transformation::meeting_points);
    }
    if (block->isEntryBlock() || has_barrier.contains(block)) {
      regions.clear();
      regions.set(next_region++);
    }
    regions_at[block] = std::move(regions);
  }
}

}  // namespace weft::compiler
