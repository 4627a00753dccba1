#include "compiler/passes/idle_rows.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/analysis/item_parameters.h"
#include "compiler/analysis/remarks.h"
#include "compiler/passes/row_blocks.h"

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

// Finds a condition under which neither this work-item nor a later one of its row passes a guard.
class RestFails {
 public:
  RestFails(BranchInst& guard, const Shapes& shapes, bool counts_ranges)
      : ir_(&guard), shapes_(shapes), along_(guard.getFunction()->getArg(kAlong)), counts_ranges_(counts_ranges) {}

  // Null if there is none.
  Value* find(Value* condition, bool passes_if, unsigned depth = 0) {
    if (shapes_.is_uniform(condition)) {
      if (!counts_ranges_ || depth == 0) return nullptr;
      Value* holds = ir_.CreateFreeze(condition);
      return passes_if ? ir_.CreateNot(holds) : holds;
    }
    Value* left = nullptr;
    Value* right = nullptr;
    const bool needs_both = passes_if ? match(condition, m_LogicalAnd(m_Value(left), m_Value(right)))
                                      : match(condition, m_LogicalOr(m_Value(left), m_Value(right)));
    if (!needs_both || depth == kMaxDepth) return from_comparison(dyn_cast<ICmpInst>(condition), passes_if);
    Value* one = find(left, passes_if, depth + 1);
    Value* other = find(right, passes_if, depth + 1);
    return one && other ? ir_.CreateOr(one, other) : (one ? one : other);
  }

 private:
  static constexpr unsigned kMaxDepth = 4;

  // Whether the value is never negative or poison, and never falls along a row.
  bool is_id(const Value* value) const {
    const Value* inner = nullptr;
    if (match(value, m_ZExt(m_Value(inner)))) return is_id(inner);
    if (value == along_) return true;
    if (!counts_ranges_ || !match(value, m_c_NSWAdd(m_Specific(along_), m_Value(inner)))) return false;
    const auto* origin = dyn_cast<Argument>(inner);
    return origin && origin->getArgNo() >= kGroupOrigin && origin->getArgNo() < kGroupOrigin + 3;
  }

  // The same, but for poison.
  bool rises(const Value* value) const {
    const Value* inner = nullptr;
    const APInt* constant = nullptr;
    if (match(value, m_ZExt(m_Value(inner)))) return rises(inner);
    const bool keeps_order = match(value, m_NSWShl(m_Value(inner), m_APInt(constant))) ||
                             match(value, m_NSWMul(m_Value(inner), m_APInt(constant))) ||
                             match(value, m_NSWAddLike(m_Value(inner), m_APInt(constant)));
    return keeps_order ? constant->isNonNegative() && rises(inner) : is_id(value);
  }

  Value* from_comparison(const ICmpInst* test, bool passes_if) {
    if (!test) return nullptr;
    CmpInst::Predicate passes = passes_if ? test->getPredicate() : test->getInversePredicate();
    Value* place = test->getOperand(0);
    Value* bound = test->getOperand(1);
    if (shapes_.is_uniform(place)) {
      std::swap(place, bound);
      passes = CmpInst::getSwappedPredicate(passes);
    }
    if (passes == CmpInst::ICMP_EQ) passes = CmpInst::ICMP_ULE;
    if (!ICmpInst::isLT(passes) && !ICmpInst::isLE(passes)) return nullptr;
    // In a part of the guard that it does not come to, a work-item may compute poison.
    const bool is_whole_guard = test == cast<BranchInst>(*ir_.GetInsertPoint()).getCondition();
    if (!shapes_.is_uniform(bound) || !(is_whole_guard ? rises(place) : is_id(place))) return nullptr;
    if (!is_whole_guard) bound = ir_.CreateFreeze(bound);
    return ir_.CreateICmp(CmpInst::getInversePredicate(passes), place, bound);
  }

  IRBuilder<> ir_;
  const Shapes& shapes_;
  const Value* along_;
  const bool counts_ranges_;
};

// A range of one dimension is hardly ever much longer than its guard allows.
bool has_one_dimension(const Facts& facts) { return facts.local_size[1] == 1 && facts.local_size[2] == 1; }

}  // namespace

void note_idle_rows(Region& region, const Facts& facts, Remarks& remarks) {
  Function& function = *region.function;
  Value* group_memory = region.group_memory();
  const Shapes shapes(function, across(Scope::row, function, facts));
  // Guards of the whole range seldom turn many away, and a kernel that would gain from row blocks hardly notices those.
  const bool counts_ranges = facts.fits_32_bits && !has_one_dimension(facts) && !suits_row_blocks(function);
  // Looks through guards that only turn work-items away, such as the one for the end of the row.
  for (BasicBlock* block = &function.getEntryBlock(); does_nothing_of_its_own(*block, group_memory);) {
    auto* guard = dyn_cast<BranchInst>(block->getTerminator());
    if (!guard || guard->isUnconditional()) return;
    const bool passes_if_true = is_idle_from(guard->getSuccessor(1), group_memory);
    if (!passes_if_true && !is_idle_from(guard->getSuccessor(0), group_memory)) return;
    const bool is_end_of_row =
        match(guard->getCondition(), m_c_ICmp(m_Value(), m_Specific(function.getArg(kRowLength))));
    if (Value* idle = is_end_of_row
                          ? nullptr
                          : RestFails(*guard, shapes, counts_ranges).find(guard->getCondition(), passes_if_true)) {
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
