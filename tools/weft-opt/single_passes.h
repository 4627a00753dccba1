// The passes that weft-opt runs alone, on each function of a module.
#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

#include "compiler/variant.h"

namespace weft::compiler {

// Parameters named `id...` have stride 1, and the others are uniform. Prints the result.
llvm::Error run_single_pass(llvm::StringRef name, llvm::Module& module, const Variant& variant);

}  // namespace weft::compiler
