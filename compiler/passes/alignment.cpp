#include "compiler/passes/alignment.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/ir_contract.h"

namespace weft::compiler {

using namespace llvm;

namespace {

// x86 checks alignment only from 16 bytes up.
Align relaxed(const Value* pointer, MaybeAlign alignment) {
  const unsigned space = pointer->getType()->getPointerAddressSpace();
  const bool may_be_buffer = space != kPrivateSpace && space != kLocalSpace;
  return may_be_buffer ? std::min(alignment.valueOrOne(), Align(8)) : alignment.valueOrOne();
}

}  // namespace

void relax_buffer_alignment(Function& function) {
  for (Instruction& instruction : instructions(function)) {
    if (const Value* pointer = getLoadStorePointerOperand(&instruction)) {
      setLoadStoreAlignment(&instruction, relaxed(pointer, getLoadStoreAlignment(&instruction)));
    } else if (auto* block = dyn_cast<MemIntrinsic>(&instruction)) {
      block->setDestAlignment(relaxed(block->getRawDest(), block->getDestAlign()));
      if (auto* copy = dyn_cast<MemTransferInst>(block))
        copy->setSourceAlignment(relaxed(copy->getRawSource(), copy->getSourceAlign()));
    }
  }
}

}  // namespace weft::compiler
