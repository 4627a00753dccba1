#include "compiler/passes/memory_order.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/analysis/atomics.h"
#include "compiler/analysis/signals.h"
#include "compiler/ir_contract.h"

namespace weft::compiler {

using namespace llvm;

namespace {

// A call is to a pipe, which orders its own packets, or copies volatile memory.
bool may_reach_other_threads(const Instruction& signal) {
  const auto is_shared = [](const Value* address) {
    return address->getType()->isPointerTy() &&
           !is_contained({kPrivateSpace, kLocalSpace}, address->getType()->getPointerAddressSpace());
  };
  if (const Value* address = getLoadStorePointerOperand(&signal)) return is_shared(address);
  return any_of(signal.operand_values(), is_shared);
}

bool only_counts(const Instruction& signal) {
  const auto* update = dyn_cast<AtomicRMWInst>(&signal);
  return update && update->use_empty() && (update->isFloatingPointOperation() || combination_of(*update));
}

void order(Instruction& signal) {
  using enum AtomicOrdering;
  if (auto* update = dyn_cast<AtomicRMWInst>(&signal)) {
    update->setOrdering(SequentiallyConsistent);
  } else if (auto* exchange = dyn_cast<AtomicCmpXchgInst>(&signal)) {
    exchange->setSuccessOrdering(SequentiallyConsistent);
    exchange->setFailureOrdering(SequentiallyConsistent);
  } else if (auto* load = dyn_cast<LoadInst>(&signal); load && load->isAtomic()) {
    load->setOrdering(getMergedAtomicOrdering(load->getOrdering(), Acquire));
  } else if (auto* store = dyn_cast<StoreInst>(&signal); store && store->isAtomic()) {
    store->setOrdering(getMergedAtomicOrdering(store->getOrdering(), Release));
  } else {
    if (sends_signal(signal)) IRBuilder<>(&signal).CreateFence(Release);
    if (receives_signal(signal)) IRBuilder<>(signal.getNextNode()).CreateFence(Acquire);
  }
}

}  // namespace

void order_memory(Module& module, const KernelInfo& kernel) {
  SmallVector<Instruction*> signals;
  SmallVector<FenceInst*> fences;
  for (Function& function : module) {
    for (Instruction& instruction : instructions(function)) {
      if (auto* fence = dyn_cast<FenceInst>(&instruction)) fences.push_back(fence);
      if ((sends_signal(instruction) || receives_signal(instruction)) && may_reach_other_threads(instruction))
        signals.push_back(&instruction);
    }
  }
  const auto counts = [](const Instruction* signal) { return only_counts(*signal); };
  if (kernel.uses_barriers || !all_of(signals, counts)) for_each(make_pointee_range(signals), order);

  // The fences of local memory, of sub-groups and of C11 have this order, and need an atomic to reach another thread.
  if (!signals.empty()) return;
  for (FenceInst* fence : fences) {
    if (fence->getOrdering() == AtomicOrdering::AcquireRelease) fence->setSyncScopeID(SyncScope::SingleThread);
  }
}

}  // namespace weft::compiler
