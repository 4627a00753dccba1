#include "compiler/passes/local_memory.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "compiler/analysis/item_parameters.h"
#include "compiler/contracts.h"
#include "compiler/ir_contract.h"

namespace weft::compiler {

using namespace llvm;

void mark_local_arrays_by_thread(Module& module) {
  for (GlobalVariable& array : module.globals()) {
    if (array.getAddressSpace() == kLocalSpace) array.setThreadLocal(true);
  }
}

MemoryArea place_local_arrays(Function& item) {
  constexpr Align kCacheLine = Align::Constant<target::kCacheLineBytes>();
  MemoryArea area;
  for (GlobalVariable& array : make_early_inc_range(item.getParent()->globals())) {
    if (array.getAddressSpace() != kLocalSpace) continue;
    convertUsersOfConstantsToInstructions({&array}, &item);
    if (!array.use_empty()) {
      const uint64_t bytes = item.getDataLayout().getTypeAllocSize(array.getValueType());
      const Align needed = item.getDataLayout().getPreferredAlign(&array);
      const uint64_t offset = area.add(bytes, bytes < kCacheLine.value() ? needed : std::max(needed, kCacheLine));
      IRBuilder<> ir(&item.getEntryBlock(), item.getEntryBlock().begin());
      Value* place = ir.CreateInBoundsPtrAdd(item.getArg(kLocalMemory), ir.getInt64(offset));
      array.replaceUsesWithIf(place, [](const Use& use) { return isa<Instruction>(use.getUser()); });
    }
    array.removeDeadConstantUsers();
    ensure(array.use_empty(), "no constant holds the address of a local array");
    array.eraseFromParent();
  }
  return area;
}

void unlock_local_atomics(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    if (auto* update = dyn_cast<AtomicRMWInst>(&instruction)) {
      if (update->getPointerAddressSpace() == kLocalSpace) lowerAtomicRMWInst(update);
    } else if (auto* exchange = dyn_cast<AtomicCmpXchgInst>(&instruction)) {
      if (exchange->getPointerAddressSpace() == kLocalSpace) lowerAtomicCmpXchgInst(exchange);
    }
  }
}

}  // namespace weft::compiler
