// Turns each call of printf into one call of a host function with fixed parameters.
//
//   printf(format, i, v2)   =>   values = {i, v2.x, v2.y};  __weft_printf(__weft_launch(), format, "i\1f\2", values)
//
// Program binaries hold these calls, so their form is part of the binary format.
#pragma once

#include <llvm/ADT/StringRef.h>

#include "compiler/ir_contract.h"

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace weft::compiler {

bool is_printf(const llvm::Function& function);

void lower_printf_calls(llvm::Module& module);

}  // namespace weft::compiler
