#include "compiler/passes/private_atomics.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/analysis/item_parameters.h"
#include "compiler/analysis/remarks.h"
#include "compiler/ir_contract.h"

namespace weft::compiler {

using namespace llvm;

namespace {

bool only_counts(const Instruction& instruction) {
  const auto* atomic = dyn_cast<AtomicRMWInst>(&instruction);
  return atomic && atomic->use_empty() && atomic->getOrdering() == AtomicOrdering::Monotonic && combination_of(*atomic);
}

bool could_publish(const Instruction& instruction) {
  if (const auto* call = dyn_cast<CallInst>(&instruction)) {
    const Function* callee = call->getCalledFunction();
    return !(callee && callee->isDeclaration()) && !call->onlyAccessesInaccessibleMemory();
  }
  if (const auto* fence = dyn_cast<FenceInst>(&instruction)) return fence->getSyncScopeID() != SyncScope::SingleThread;
  if (!instruction.isAtomic() && !instruction.isVolatile()) return false;
  const Value* address = isa<StoreInst>(instruction) ? instruction.getOperand(1) : instruction.getOperand(0);
  return address->getType()->getPointerAddressSpace() != kLocalSpace && !only_counts(instruction);
}

// False if the pointer is put to any other use.
bool collect_atomics(Value* pointer, SmallVectorImpl<AtomicRMWInst*>& atomics) {
  return all_of(pointer->users(), [&](User* user) {
    if (isa<GetElementPtrInst>(user)) return collect_atomics(user, atomics);
    if (!only_counts(*cast<Instruction>(user))) return false;
    atomics.push_back(cast<AtomicRMWInst>(user));
    return true;
  });
}

Value* rebased(Value* pointer, Value* base) {
  auto* step = dyn_cast<GetElementPtrInst>(pointer);
  if (!step) return base;
  Value* from = rebased(step->getPointerOperand(), base);
  return IRBuilder<>(step).CreateGEP(step->getSourceElementType(), from, SmallVector<Value*>(step->indices()));
}

void for_each_counter(IRBuilderBase& ir, const PrivateCounters& counters, Value* local_memory,
                      function_ref<void(Value* index, Value* own)> body) {
  Instruction* end = ir.CreateUnreachable();
  const auto [inside, index] = SplitBlockAndInsertSimpleForLoop(ir.getInt64(counters.count), end->getIterator());
  ir.SetInsertPoint(inside);
  body(index,
       ir.CreateGEP(counters.identity->getType(), ir.CreatePtrAdd(local_memory, ir.getInt64(counters.offset)), index));
  ir.SetInsertPoint(end->getParent());
  end->eraseFromParent();
}

}  // namespace

SmallVector<PrivateCounters, 1> privatise_counters(Function& item, const Facts& facts, MemoryArea& local_memory,
                                                   Remarks& remarks) {
  SmallVector<PrivateCounters, 1> all;
  if (!facts.disjoint_buffers || any_of(instructions(item), could_publish)) return all;
  for (const auto [index, bytes] : facts.buffer_sizes) {
    // Every thread clears and scans the whole copy.
    if (bytes > kMaxCounterBytes) continue;
    SmallVector<AtomicRMWInst*> atomics;
    if (!collect_atomics(item.getArg(kFirstArgument + index), atomics) || atomics.empty()) continue;
    const std::optional<Combination> combination = combination_of(*atomics.front());
    const auto is_alike = [&](const AtomicRMWInst* atomic) { return combination_of(*atomic) == combination; };
    const uint64_t count = bytes / item.getDataLayout().getTypeAllocSize(atomics.front()->getType());
    if (!combination || count == 0 || !all_of(atomics, is_alike)) continue;

    const uint64_t offset = local_memory.add(bytes, Align(target::kCacheLineBytes));
    all.push_back({kFirstArgument + index, offset, count, combination->operation, combination->identity});
    remarks.note(Transformation::private_counters);
    IRBuilder<> ir(&item.getEntryBlock(), item.getEntryBlock().begin());
    Value* own = ir.CreatePtrAdd(item.getArg(kLocalMemory), ir.getInt64(offset));
    for (AtomicRMWInst* atomic : atomics) {
      atomic->setOperand(0, rebased(atomic->getPointerOperand(), own));
      remarks.add(*atomic, "each thread counts into a copy of its own");
    }
  }
  return all;
}

void clear_counters(IRBuilderBase& builder, const PrivateCounters& counters, Value* local_memory) {
  for_each_counter(builder, counters, local_memory,
                   [&](Value*, Value* own) { builder.CreateStore(counters.identity, own); });
}

void flush_counters(IRBuilderBase& builder, const PrivateCounters& counters, Value* local_memory, Value* buffer) {
  Type* type = counters.identity->getType();
  for_each_counter(builder, counters, local_memory, [&](Value* index, Value* own) {
    Value* counted = builder.CreateLoad(type, own);
    Value* changed = builder.CreateICmpNE(counted, counters.identity);
    builder.SetInsertPoint(SplitBlockAndInsertIfThen(changed, builder.GetInsertPoint(), false));
    builder.CreateAtomicRMW(counters.operation, builder.CreateGEP(type, buffer, index), counted, {},
                            AtomicOrdering::Monotonic);
  });
}

}  // namespace weft::compiler
