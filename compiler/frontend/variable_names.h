// Keeps the names of private variables for the reports of WEFT_CHECK, without the cost of full debug information.
#pragma once

#include <llvm/IR/Module.h>

namespace clang {
class ASTContext;
}

namespace weft::compiler {

// Needs: Clang's output under EmitDeclMetadata, and its syntax tree.
// Leaves: kVariableName on allocas, and no address of that tree.
void name_variables(llvm::Module& module, const clang::ASTContext& tree);

}  // namespace weft::compiler
