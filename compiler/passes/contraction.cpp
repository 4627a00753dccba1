#include "compiler/passes/contraction.h"

#include <llvm/IR/IRBuilder.h>

namespace weft::compiler {

using namespace llvm;

void resolve_contraction(Module& module, const target::Target& target) {
  for (Function& declaration : module) {
    if (declaration.getIntrinsicID() != Intrinsic::fmuladd) continue;
    for (User* user : make_early_inc_range(declaration.users())) {
      auto* call = cast<CallInst>(user);
      IRBuilder<> ir(call);
      ir.setFastMathFlags(call->getFastMathFlags());
      const SmallVector<Value*, 3> operands(call->args());
      // Few instruction sets fuse halves, so none does here.
      const bool fuses = target.has_fma && !call->getType()->getScalarType()->isHalfTy();
      call->replaceAllUsesWith(fuses ? ir.CreateFMA(operands[0], operands[1], operands[2])
                                     : ir.CreateFAdd(ir.CreateFMul(operands[0], operands[1]), operands[2]));
      call->eraseFromParent();
    }
  }
}

}  // namespace weft::compiler
