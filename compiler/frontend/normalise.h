// Replaces Clang's spir64 conventions with those of ir_contract.h.
//
//   define spir_kernel void @k(target("spirv.Image", ...) %i)   =>   define void @cl.k(ptr %i) "weft-kernel"
#pragma once

#include <llvm/ADT/StringRef.h>

#include "compiler/frontend/options.h"

namespace llvm {
class Module;
}  // namespace llvm

namespace weft::compiler {

// Clang makes each kernel a stub that calls a function with this prefix, as other kernels do.
inline constexpr llvm::StringLiteral kKernelBodyPrefix = "__clang_ocl_kern_imp_";

// On kernels built with -cl-denorms-are-zero.
inline constexpr llvm::StringLiteral kFlushDenormalsAttribute = "weft-flush-denormals";

void normalise(llvm::Module& module, const BuildOptions& options);

}  // namespace weft::compiler
