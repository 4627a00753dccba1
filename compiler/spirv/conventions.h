// Makes the translator's IR like Clang's, so that the two share all later steps.
#pragma once

#include <llvm/Support/Error.h>

#include "compiler/frontend/options.h"

namespace llvm {
class Module;
}  // namespace llvm

namespace weft::compiler::spirv {

// Needs: verified IR without shims.  Leaves: what `normalise` takes.
// Fails for a kernel's argument, or a declaration of a built-in function, that OpenCL does not have.
llvm::Error adopt_clang_conventions(llvm::Module& module, const BuildOptions& options);

}  // namespace weft::compiler::spirv
