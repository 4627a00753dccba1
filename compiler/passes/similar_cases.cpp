#include "compiler/passes/similar_cases.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/Local.h>

namespace weft::compiler {

using namespace llvm;

namespace {

constexpr size_t kLeastCases = 6;
// Bounds the comparisons for a switch whose cases are all different.
constexpr size_t kMaxForms = 16;

using Uses = SmallVector<Use*, 16>;

// A block that only the switch leads to, and that goes on to one other.
struct Case {
  BasicBlock* block;
  Uses uses;  // Its instructions' operands, then what it gives to the next block's phis.
};

bool may_merge(const BasicBlock& block, const BasicBlock& head) {
  const auto is_fixed = [](const Instruction& instruction) {
    const auto* call = dyn_cast<CallBase>(&instruction);
    return isa<PHINode, AllocaInst>(instruction) || (call && call->isConvergent());
  };
  return block.getUniquePredecessor() == &head && isa<BranchInst>(block.getTerminator()) &&
         block.getSingleSuccessor() && block.size() > 1 && none_of(block, is_fixed);
}

Case case_of(BasicBlock& block) {
  Case found{&block, {}};
  for (Instruction& instruction : block) append_range(found.uses, make_pointer_range(instruction.operands()));
  for (PHINode& phi : block.getSingleSuccessor()->phis())
    found.uses.push_back(&phi.getOperandUse(phi.getBasicBlockIndex(&block)));
  return found;
}

bool is_same_operation(const Instruction& one, const Instruction& other) {
  const auto metadata = [](const Instruction& instruction) {
    SmallVector<std::pair<unsigned, MDNode*>> all;
    instruction.getAllMetadataOtherThanDebugLoc(all);
    return all;
  };
  return one.isSameOperationAs(&other) && one.hasSameSubclassOptionalData(&other) && metadata(one) == metadata(other);
}

// Division is much slower by a variable than by a constant.
bool may_vary(const Use& use) {
  const auto* user = cast<Instruction>(use.getUser());
  return isa<ConstantInt, ConstantFP>(use.get()) && !user->isIntDivRem() &&
         canReplaceOperandWithVariable(user, use.getOperandNo());
}

bool are_similar(const Case& one, const Case& other) {
  if (one.uses.size() != other.uses.size() || !equal(*one.block, *other.block, is_same_operation)) return false;
  DenseMap<const Value*, const Value*> twins;
  for (const auto [mine, theirs] : zip_equal(*one.block, *other.block)) twins[&mine] = &theirs;
  return equal(one.uses, other.uses, [&](const Use* mine, const Use* theirs) {
    return twins.lookup_or(mine->get(), mine->get()) == theirs->get() || (may_vary(*mine) && may_vary(*theirs));
  });
}

// The first case's instructions serve all, and each case's block is left empty.
void merge(ArrayRef<Case> cases) {
  BasicBlock* first = cases.front().block;
  BasicBlock* next = first->getSingleSuccessor();
  BasicBlock* shared = first->splitBasicBlock(first->begin(), "cases");
  for (const auto [index, use] : enumerate(cases.front().uses)) {
    const auto value_in = [at = index](const Case& one) { return one.uses[at]->get(); };
    if (!isa<Constant>(use->get()) || all_equal(map_range(cases, value_in))) continue;
    PHINode* number = PHINode::Create(use->get()->getType(), cases.size(), "", shared->begin());
    for (const Case& one : cases) number->addIncoming(value_in(one), one.block);
    use->set(number);
  }
  for (const Case& one : cases.drop_front()) {
    next->removePredecessor(one.block, /*KeepOneInputPHIs=*/true);
    while (!one.block->empty()) one.block->back().eraseFromParent();
    BranchInst::Create(shared, one.block);
  }
}

bool merge_cases_of(BasicBlock& head) {
  SmallVector<SmallVector<BasicBlock*>> forms;
  SmallPtrSet<BasicBlock*, 32> seen;
  for (BasicBlock* block : successors(&head)) {
    if (!seen.insert(block).second || !may_merge(*block, head)) continue;
    const Case found = case_of(*block);
    auto* form = find_if(forms, [&](ArrayRef<BasicBlock*> known) { return are_similar(case_of(*known[0]), found); });
    if (form != forms.end()) {
      form->push_back(block);
    } else if (forms.size() < kMaxForms) {
      forms.push_back({block});
    }
  }
  erase_if(forms, [](ArrayRef<BasicBlock*> form) { return form.size() < kLeastCases; });
  // A merge moves the operands of phis, so each form's uses are found afresh.
  for (const auto& form : forms) merge(map_to_vector(form, [](BasicBlock* block) { return case_of(*block); }));
  return !forms.empty();
}

}  // namespace

bool merge_similar_cases(Function& function) {
  bool has_changed = false;
  for (BasicBlock* block : to_vector(make_pointer_range(function))) {
    if (succ_size(block) >= kLeastCases) has_changed |= merge_cases_of(*block);
  }
  return has_changed;
}

}  // namespace weft::compiler
