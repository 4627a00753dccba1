// Keeps a module's names from misleading the translator, which takes two functions of one name for the same, lets a
// name for debuggers replace that of a kernel, and makes an intrinsic of whatever is named like one.
#pragma once

#include <llvm/Support/Error.h>

#include "compiler/spirv/module.h"

namespace weft::compiler::spirv {

// Fails if a kernel has a reserved name.
llvm::Error make_names_safe(Module& module);

}  // namespace weft::compiler::spirv
