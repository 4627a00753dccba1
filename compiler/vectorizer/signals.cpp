#include "compiler/vectorizer/signals.h"

#include <llvm/IR/CFG.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/ir_contract.h"
#include "compiler/passes/calls.h"

namespace weft::compiler {

using namespace llvm;

namespace {

// kPrivateSpace unless it is a signal.
struct Spaces {
  unsigned read = kPrivateSpace;
  unsigned written = kPrivateSpace;
};

Spaces spaces_of(const Instruction& instruction) {
  const auto space = [&](unsigned operand) {
    return instruction.getOperand(operand)->getType()->getPointerAddressSpace();
  };
  const auto if_used = [&](unsigned read) { return instruction.use_empty() ? kPrivateSpace : read; };
  if (calls_prefix(instruction, primitive::kPipePrefix) && instruction.mayWriteToMemory())
    return {if_used(kGlobalSpace), kGlobalSpace};
  if (!instruction.isAtomic() && !instruction.isVolatile()) return {};
  if (isa<LoadInst>(instruction)) return {if_used(space(0)), kPrivateSpace};
  if (isa<StoreInst>(instruction)) return {kPrivateSpace, space(1)};
  if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction)) return {if_used(space(0)), space(0)};
  if (isa<MemIntrinsic>(instruction)) return {isa<MemTransferInst>(instruction) ? space(1) : kPrivateSpace, space(0)};
  return {};
}

// A group runs on one thread.
bool spans_threads(unsigned space) { return space != kPrivateSpace && space != kLocalSpace; }

}  // namespace

bool sends_signal(const Instruction& instruction) { return spaces_of(instruction).written != kPrivateSpace; }

bool receives_signal(const Instruction& instruction) { return spaces_of(instruction).read != kPrivateSpace; }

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
  if (none_of(instructions(function), [](const Instruction& read) { return spans_threads(spaces_of(read).read); }))
    return;
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    const auto [read, written] = spaces_of(instruction);
    if (!spans_threads(read) && !spans_threads(written)) continue;
    for (Instruction* place : {&instruction, instruction.getNextNode()})
      IRBuilder<>(place).CreateFence(AtomicOrdering::AcquireRelease, SyncScope::SingleThread);
  }
}

}  // namespace weft::compiler
