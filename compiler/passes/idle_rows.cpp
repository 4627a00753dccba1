#include "compiler/passes/idle_rows.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/analysis/item_parameters.h"
#include "compiler/analysis/remarks.h"

namespace weft::compiler {

using namespace llvm;
using namespace llvm::PatternMatch;

namespace {

// Writes to the group's memory are the same from every work-item, so one that goes this way speaks for the rest.
bool does_nothing_of_its_own(const BasicBlock& block, const Value* group_memory) {
  return all_of(block, [&](const Instruction& instruction) {
    const auto* store = dyn_cast<StoreInst>(&instruction);
    return store ? getUnderlyingObject(store->getPointerOperand()) == group_memory : !instruction.mayHaveSideEffects();
  });
}

bool is_idle_from(const BasicBlock* start, const Value* group_memory) {
  return all_of(depth_first(start),
                [&](const BasicBlock* block) { return does_nothing_of_its_own(*block, group_memory); });
}

// Whether the value is never negative, and never falls along a row.
bool rises(const Value* value, const Value* along) {
  const Value* inner = nullptr;
  const APInt* constant = nullptr;
  if (match(value, m_ZExt(m_Value(inner)))) return rises(inner, along);
  const bool keeps_order = match(value, m_NSWShl(m_Value(inner), m_APInt(constant))) ||
                           match(value, m_NSWMul(m_Value(inner), m_APInt(constant))) ||
                           match(value, m_NSWAddLike(m_Value(inner), m_APInt(constant)));
  return keeps_order ? constant->isNonNegative() && rises(inner, along) : value == along;
}

// A condition under which neither this work-item nor a later one of its row passes the guard.
Value* rest_fails(BranchInst& guard, bool passes_if_true, const Shapes& shapes) {
  const auto* test = dyn_cast<ICmpInst>(guard.getCondition());
  if (!test) return nullptr;
  CmpInst::Predicate passes = passes_if_true ? test->getPredicate() : test->getInversePredicate();
  Value* place = test->getOperand(0);
  Value* bound = test->getOperand(1);
  if (shapes.is_uniform(place)) {
    std::swap(place, bound);
    passes = CmpInst::getSwappedPredicate(passes);
  }
  if (!shapes.is_uniform(bound) || !rises(place, guard.getFunction()->getArg(kAlong))) return nullptr;
  if (passes == CmpInst::ICMP_EQ) passes = CmpInst::ICMP_ULE;
  if (!ICmpInst::isLT(passes) && !ICmpInst::isLE(passes)) return nullptr;
  return IRBuilder<>(&guard).CreateICmp(CmpInst::getInversePredicate(passes), place, bound);
}

}  // namespace

void note_idle_rows(Region& region, const Facts& facts, Remarks& remarks) {
  Function& function = *region.function;
  Value* group_memory = region.group_memory();
  const Shapes shapes(function, across(Scope::row, function, facts));
  // Looks through guards that only turn work-items away, such as the one for the end of the row.
  for (BasicBlock* block = &function.getEntryBlock(); does_nothing_of_its_own(*block, group_memory);) {
    auto* guard = dyn_cast<BranchInst>(block->getTerminator());
    if (!guard || guard->isUnconditional()) return;
    const bool passes_if_true = is_idle_from(guard->getSuccessor(1), group_memory);
    if (!passes_if_true && !is_idle_from(guard->getSuccessor(0), group_memory)) return;
    const bool is_end_of_row =
        match(guard->getCondition(), m_c_ICmp(m_Value(), m_Specific(function.getArg(kRowLength))));
    if (Value* idle = is_end_of_row ? nullptr : rest_fails(*guard, passes_if_true, shapes)) {
      // Of the lanes that store to one address, the last wins.
      IRBuilder<> ir(guard);
      ir.CreateStore(ir.CreateZExt(idle, ir.getInt8Ty()),
                     ir.CreatePtrAdd(group_memory, ir.getInt64(Regions::kRestIsIdle)));
      region.may_idle = true;
      remarks.note(Transformation::idle_rows);
      remarks.add(*guard, "the first work-item that fails this test ends its row");
      return;
    }
    block = guard->getSuccessor(passes_if_true ? 0 : 1);
    if (!block->getSinglePredecessor()) return;
  }
}

}  // namespace weft::compiler
