#include "compiler/vectorizer/guesses.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IntrinsicInst.h>

namespace weft::compiler {

using namespace llvm;

namespace {

constexpr unsigned kLeastAccesses = 3;

// Adds, in order, the instructions of `block` that the value needs. False if one of them cannot move.
bool collect_operands(Value* value, const BasicBlock& block, SetVector<Instruction*>& moved) {
  auto* instruction = dyn_cast<Instruction>(value);
  if (!instruction || instruction->getParent() != &block || isa<PHINode>(value) || moved.contains(instruction))
    return true;
  if (instruction->mayReadOrWriteMemory() || (isa<CallInst>(value) && !isa<IntrinsicInst>(value))) return false;
  if (!all_of(instruction->operands(), [&](Value* operand) { return collect_operands(operand, block, moved); }))
    return false;
  moved.insert(instruction);
  return true;
}

struct Hoisting {
  BasicBlock* block;
  SetVector<Instruction*> moved;
  Guesses guesses;
  unsigned accesses = 0;
};

Hoisting plan_hoisting(BasicBlock& block, const Shapes& shapes, unsigned width) {
  Hoisting plan{&block, {}, {}};
  for (Instruction& access : block) {
    Value* pointer = getLoadStorePointerOperand(&access);
    if (!pointer || shapes.stride(pointer)) continue;
    const AddressPattern pattern = find_pattern(shapes, pointer, width);
    const auto can_hoist = [&](const Guess& guess) { return collect_operands(guess.value, block, plan.moved); };
    if (!pattern.stride || butterfly_of(shapes, pattern) || !all_of(pattern.guesses, can_hoist)) continue;
    ++plan.accesses;
    for (const Guess& guess : pattern.guesses) {
      if (!is_contained(plan.guesses, guess)) plan.guesses.push_back(guess);
    }
  }
  return plan;
}

}  // namespace

BlockGuesses hoist_guesses(Function& function, const ShapeQuestion& question, unsigned width) {
  const Shapes shapes(function, question);
  SmallVector<Hoisting, 0> plans;
  for (BasicBlock& block : function) plans.push_back(plan_hoisting(block, shapes, width));

  BlockGuesses hoisted;
  for (Hoisting& plan : plans) {
    if (plan.accesses < kLeastAccesses || plan.guesses.empty()) continue;
    BasicBlock* rest = plan.block->splitBasicBlock(plan.block->getFirstNonPHIIt(), "guessed");
    for (Instruction* instruction : plan.moved) instruction->moveBefore(plan.block->getTerminator()->getIterator());
    hoisted[rest] = std::move(plan.guesses);
  }
  return hoisted;
}

}  // namespace weft::compiler
