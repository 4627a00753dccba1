// Loads the compiler library, which lies beside this one. Until then, the process has no LLVM of ours in it.
#pragma once

#include "compiler/compiler.h"

namespace weft::core {

// Throws `error_code` if the library cannot be loaded, or is from another build.
compiler::Compiler& load_compiler(int error_code);

}  // namespace weft::core
