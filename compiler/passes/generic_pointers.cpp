#include "compiler/passes/generic_pointers.h"

#include <llvm/IR/IRBuilder.h>

#include "compiler/analysis/calls.h"
#include "compiler/analysis/item_parameters.h"
#include "compiler/ir_contract.h"

namespace weft::compiler {

using namespace llvm;

namespace {

Value* space_of(IRBuilderBase& ir, Value* pointer) {
  const Value* origin = pointer;
  while (origin->getType()->getPointerAddressSpace() == kGenericSpace &&
         isa<GEPOperator, AddrSpaceCastOperator>(origin)) {
    origin = cast<User>(origin)->getOperand(0);
  }
  const unsigned known = origin->getType()->getPointerAddressSpace();
  if (known != kGenericSpace) return ir.getInt32(known);

  const Function& item = *ir.GetInsertBlock()->getParent();
  const auto address = [&](Value* value) { return ir.CreatePtrToInt(value, ir.getInt64Ty()); };
  const auto lies_in = [&](unsigned start, unsigned bytes) {
    Value* place = address(pointer);
    return ir.CreateICmpULT(ir.CreateSub(place, address(item.getArg(start))), item.getArg(bytes));
  };
  Value* in_arrays = lies_in(kLocalMemory, kLocalMemoryBytes);
  Value* is_local = ir.CreateOr(in_arrays, lies_in(kLocalArguments, kLocalArgumentBytes));
  Value* space = ir.CreateSelect(is_local, ir.getInt32(kLocalSpace), ir.getInt32(kGlobalSpace));
  return ir.CreateSelect(lies_in(kItemMemory, kItemMemoryBytes), ir.getInt32(kPrivateSpace), space);
}

}  // namespace

void answer_space_queries(Function& item) {
  for (CallInst* query : calls_to(item, primitive::kSpaceOf)) {
    IRBuilder<> ir(query);
    query->replaceAllUsesWith(space_of(ir, query->getArgOperand(0)));
    query->eraseFromParent();
  }
}

}  // namespace weft::compiler
