#include "compiler/passes/alignment.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/ir_contract.h"

namespace weft::compiler {

using namespace llvm;

namespace {

Align relaxed(const Value* pointer, MaybeAlign alignment, Align unchecked) {
  const unsigned space = pointer->getType()->getPointerAddressSpace();
  const bool may_be_buffer = space != kPrivateSpace && space != kLocalSpace;
  return may_be_buffer ? std::min(alignment.valueOrOne(), unchecked) : alignment.valueOrOne();
}

}  // namespace

void relax_buffer_alignment(Function& function, const target::Target& target) {
  const Align unchecked(target.unchecked_alignment);
  for (Instruction& instruction : instructions(function)) {
    if (const Value* pointer = getLoadStorePointerOperand(&instruction)) {
      setLoadStoreAlignment(&instruction, relaxed(pointer, getLoadStoreAlignment(&instruction), unchecked));
    } else if (auto* block = dyn_cast<MemIntrinsic>(&instruction)) {
      block->setDestAlignment(relaxed(block->getRawDest(), block->getDestAlign(), unchecked));
      if (auto* copy = dyn_cast<MemTransferInst>(block))
        copy->setSourceAlignment(relaxed(copy->getRawSource(), copy->getSourceAlign(), unchecked));
    }
  }
}

}  // namespace weft::compiler
