// Rewrites what is valid SPIR-V, but what release 15 of Khronos's translator refuses or gets wrong.
//
// An instruction that it lacks becomes a call of an imported function, and a built-in variable becomes an imported
// variable. Their names tell complete_shims what to put in their place once they are LLVM's.
//
//   %r = OpPtrEqual %bool %a %b   =>   %r = OpFunctionCall %bool %"weft.shim.<unique>.401" %a %b
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

#include "compiler/spirv/module.h"

namespace llvm {
class Module;
}  // namespace llvm

namespace weft::compiler::spirv {

// A name goes on with numbers between dots: a unique one, the opcode or built-in, and then any literal operands.
inline constexpr llvm::StringLiteral kShimPrefix = "weft.shim.";

// Needs: a module without hints or specialisation constants.
void make_shims(Module& module);

// Needs: the translator's output, verified.
llvm::Error complete_shims(llvm::Module& module);

}  // namespace weft::compiler::spirv
