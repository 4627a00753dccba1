// Flattens a kernel and turns its variables into SSA values, so that pointers can be traced to their objects. Unlike
// the pipeline's own steps, it leaves every access that could be wrong as it is, even one that is sure to be.
//
// `noinline` is ignored, so a function stays a call only where the kernel would be huge.
#pragma once

#include <llvm/IR/Function.h>
#include <llvm/Support/Error.h>

#include "compiler/variant.h"

namespace weft::compiler {

class LlvmPasses;

llvm::Error flatten_for_checks(llvm::Function& kernel, const Variant& variant, LlvmPasses& llvm_passes);

}  // namespace weft::compiler
