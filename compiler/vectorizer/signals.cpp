#include "compiler/vectorizer/signals.h"

#include <llvm/IR/CFG.h>
#include <llvm/IR/IRBuilder.h>

#include "compiler/ir_contract.h"
#include "compiler/passes/calls.h"

namespace weft::compiler {

using namespace llvm;

namespace {

bool is_signal(const Instruction& instruction) {
  if (calls_prefix(instruction, primitive::kPipePrefix)) return instruction.mayWriteToMemory();
  if (!isa<LoadInst, StoreInst, AtomicRMWInst, AtomicCmpXchgInst>(instruction)) return false;
  const Value* address = instruction.getOperand(isa<StoreInst>(instruction) ? 1 : 0);
  return (instruction.isAtomic() || instruction.isVolatile()) &&
         address->getType()->getPointerAddressSpace() != kPrivateSpace;
}

}  // namespace

bool sends_signal(const Instruction& instruction) { return is_signal(instruction) && !isa<LoadInst>(instruction); }

bool receives_signal(const Instruction& instruction) { return !instruction.use_empty() && is_signal(instruction); }

DenseSet<const Instruction*> reached_before_barrier(ArrayRef<const Instruction*> starts) {
  DenseSet<const Instruction*> reached;
  SmallVector<const Instruction*> pending(starts);
  const auto reach = [&](const Instruction& next) {
    if (callee_name(next) != primitive::kBarrier && reached.insert(&next).second) pending.push_back(&next);
  };
  while (!pending.empty()) {
    const Instruction* instruction = pending.pop_back_val();
    if (!instruction->isTerminator()) {
      reach(*instruction->getNextNode());
      continue;
    }
    for (const BasicBlock* block : successors(instruction)) reach(block->front());
  }
  return reached;
}

void pin_accesses_to_signals(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    if (!is_signal(instruction)) continue;
    for (Instruction* place : {&instruction, instruction.getNextNode()})
      IRBuilder<>(place).CreateFence(AtomicOrdering::AcquireRelease, SyncScope::SingleThread);
  }
}

}  // namespace weft::compiler
