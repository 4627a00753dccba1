#include "compiler/passes/streaming_stores.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/ir_contract.h"

namespace weft::compiler {

using namespace llvm;

namespace {

constexpr uint64_t kSmallestStreamedBytes = 16;

std::optional<unsigned> buffer_of(const Instruction& access) {
  const Value* address = getLoadStorePointerOperand(&access);
  if (!address || address->getType()->getPointerAddressSpace() != kGlobalSpace) return std::nullopt;
  const auto* argument = dyn_cast<Argument>(getUnderlyingObject(address));
  return argument ? std::optional(argument->getArgNo()) : std::nullopt;
}

uint64_t bytes_of(const StoreInst& store) {
  return store.getDataLayout().getTypeStoreSize(store.getValueOperand()->getType());
}

}  // namespace

SmallVector<StoreInst*> find_streamable_stores(const Regions& regions) {
  SmallVector<std::pair<StoreInst*, unsigned>> stores;
  DenseSet<unsigned> read;
  SmallSetVector<Function*, 8> functions;
  for (const Region& region : regions.all) {
    functions.insert(region.function);
    if (region.row_block) functions.insert(region.row_block);
  }
  for (Function* function : functions) {
    for (Instruction& instruction : instructions(*function)) {
      const auto* call = dyn_cast<CallInst>(&instruction);
      const bool may_read = call && !call->onlyAccessesInaccessibleMemory() &&
                            !call->getCalledFunction()->isDeclaration() &&
                            !functions.contains(call->getCalledFunction());
      if (instruction.isAtomic() || instruction.isVolatile() || may_read) return {};
      const std::optional<unsigned> buffer = buffer_of(instruction);
      if (!buffer) continue;
      auto* store = dyn_cast<StoreInst>(&instruction);
      if (!store) read.insert(*buffer);
      if (store && bytes_of(*store) % kSmallestStreamedBytes == 0) stores.emplace_back(store, *buffer);
    }
  }
  SmallVector<StoreInst*> streamable;
  for (const auto& [store, buffer] : stores) {
    if (!read.contains(buffer)) streamable.push_back(store);
  }
  return streamable;
}

void stream(StoreInst& store) {
  LLVMContext& context = store.getContext();
  Constant* one = ConstantInt::get(Type::getInt32Ty(context), 1);
  store.setMetadata(LLVMContext::MD_nontemporal, MDNode::get(context, ConstantAsMetadata::get(one)));
}

void align_streamed_stores(Function& function, const target::Target& target) {
  SmallVector<StoreInst*> stores;
  for (Instruction& instruction : instructions(function)) {
    auto* store = dyn_cast<StoreInst>(&instruction);
    if (store && store->hasMetadata(LLVMContext::MD_nontemporal)) stores.push_back(store);
  }
  for (StoreInst* store : stores) {
    const Align needed = commonAlignment(Align(target.register_bytes), bytes_of(*store));
    if (store->getAlign() >= needed) continue;
    IRBuilder<> ir(store);
    Value* excess = ir.CreateAnd(ir.CreatePtrToInt(store->getPointerOperand(), ir.getInt64Ty()), needed.value() - 1);
    Instruction* aligned = nullptr;
    Instruction* unaligned = nullptr;
    SplitBlockAndInsertIfThenElse(ir.CreateIsNull(excess), store->getIterator(), &aligned, &unaligned);
    Instruction* plain = store->clone();
    plain->insertBefore(unaligned->getIterator());
    plain->setMetadata(LLVMContext::MD_nontemporal, nullptr);
    store->moveBefore(aligned->getIterator());
    store->setAlignment(needed);
  }
}

}  // namespace weft::compiler
