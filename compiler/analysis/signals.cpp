#include "compiler/analysis/signals.h"

#include <llvm/IR/CFG.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/analysis/calls.h"
#include "compiler/ir_contract.h"

namespace weft::compiler {

using namespace llvm;

namespace {

bool is_pipe_call(const Instruction& instruction) {
  return calls_prefix(instruction, primitive::kPipePrefix) && instruction.mayWriteToMemory();
}

bool signals_through(const Instruction& access, unsigned address_operand) {
  return (access.isAtomic() || access.isVolatile()) &&
         access.getOperand(address_operand)->getType()->getPointerAddressSpace() != kPrivateSpace;
}

}  // namespace

bool sends_signal(const Instruction& instruction) {
  if (isa<StoreInst>(instruction)) return signals_through(instruction, 1);
  if (isa<AtomicRMWInst, AtomicCmpXchgInst, MemIntrinsic>(instruction)) return signals_through(instruction, 0);
  return is_pipe_call(instruction);
}

bool receives_signal(const Instruction& instruction) {
  if (isa<MemTransferInst>(instruction)) return signals_through(instruction, 1);
  if (instruction.use_empty()) return false;
  if (isa<LoadInst, AtomicRMWInst, AtomicCmpXchgInst>(instruction)) return signals_through(instruction, 0);
  return is_pipe_call(instruction);
}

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
  if (none_of(instructions(function), receives_signal)) return;
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    if (!sends_signal(instruction) && !receives_signal(instruction)) continue;
    for (Instruction* place : {&instruction, instruction.getNextNode()})
      IRBuilder<>(place).CreateFence(AtomicOrdering::AcquireRelease, SyncScope::SingleThread);
  }
}

}  // namespace weft::compiler
