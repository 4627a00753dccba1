#include "compiler/frontend/width_hints.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>

namespace weft::compiler {

void note_width_hints(llvm::Module& module) {
  const llvm::GlobalVariable* annotations = module.getGlobalVariable("llvm.global.annotations");
  if (!annotations) return;
  // Each holds what is annotated, the text, the file, the line and the arguments.
  for (const llvm::Value* operand : annotations->getInitializer()->operand_values()) {
    const auto& annotation = *llvm::cast<llvm::Constant>(operand);
    auto* function = llvm::dyn_cast<llvm::Function>(annotation.getOperand(0)->stripPointerCasts());
    const auto* arguments = llvm::dyn_cast<llvm::GlobalVariable>(annotation.getOperand(4)->stripPointerCasts());
    llvm::StringRef text;
    if (!function || !arguments || !llvm::getConstantStringInfo(annotation.getOperand(1), text) || text != kWidthHint)
      continue;
    auto* width = llvm::dyn_cast<llvm::ConstantInt>(arguments->getInitializer()->getAggregateElement(0U));
    if (!width) continue;
    function->setMetadata(kWidthHint, llvm::MDNode::get(module.getContext(), llvm::ConstantAsMetadata::get(width)));
    function->addFnAttr(kWidthHint, std::to_string(width->getZExtValue()));
  }
}

}  // namespace weft::compiler
