#include "compiler/frontend/variable_names.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Decl.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/ir_contract.h"

namespace weft::compiler {

void name_variables(llvm::Module& module, const clang::ASTContext& tree) {
  llvm::LLVMContext& context = module.getContext();
  const unsigned declared_by = context.getMDKindID("clang.decl.ptr");
  for (llvm::Function& function : module) {
    for (llvm::Instruction& variable : llvm::instructions(function)) {
      const llvm::MDNode* node = variable.getMetadata(declared_by);
      if (!node) continue;
      const uint64_t address = llvm::mdconst::extract<llvm::ConstantInt>(node->getOperand(0))->getZExtValue();
      const auto* declaration = reinterpret_cast<const clang::Decl*>(address);
      variable.setMetadata(declared_by, nullptr);
      // The parameters of functions that Clang makes up were declared on its stack, and are gone.
      if (!tree.getAllocator().identifyObject(declaration)) continue;
      const auto* named = llvm::dyn_cast<clang::NamedDecl>(declaration);
      if (!named || !named->getIdentifier()) continue;
      variable.setMetadata(kVariableName, llvm::MDNode::get(context, llvm::MDString::get(context, named->getName())));
    }
  }
  if (llvm::NamedMDNode* globals = module.getNamedMetadata("clang.global.decl.ptrs")) globals->eraseFromParent();
}

}  // namespace weft::compiler
