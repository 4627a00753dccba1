// Joins accesses to neighbouring elements of one vector again, since lanes move a run faster than its elements.
//
//   v[i].x += a;  v[i].y += b;  v[i].z += c;   =>   one load and one store of <3 x float>
//
// It touches no element that the accesses did not.
#pragma once

#include <llvm/IR/PassManager.h>

namespace weft::compiler {

struct JoinElements : llvm::PassInfoMixin<JoinElements> {
  static llvm::PreservedAnalyses run(llvm::Function& function, llvm::FunctionAnalysisManager& analyses);
};

}  // namespace weft::compiler
