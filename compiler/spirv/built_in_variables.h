// Gives SPIR-V's built-in variables their values from OpenCL C's functions. Each function that uses one gets a private
// copy, which later passes reduce to the elements that are read.
//
//   load <3 x i64>, @GlobalInvocationId   =>   copy = {get_global_id(0), ...}; load <3 x i64>, copy
#pragma once

#include <llvm/Support/Error.h>

#include <cstdint>

namespace llvm {
class GlobalVariable;
}  // namespace llvm

namespace weft::compiler::spirv {

llvm::Error replace_built_in_variable(llvm::GlobalVariable& variable, uint32_t built_in);

}  // namespace weft::compiler::spirv
