// cl_intel_vec_len_hint. Clang lacks the attribute, so a macro makes it an annotation, which becomes metadata here.
//
//   __attribute__((intel_vec_len_hint(8))) kernel void k()   =>   define void @k() !intel_vec_len_hint !{i32 8}
#pragma once

#include <llvm/ADT/StringRef.h>

#include "compiler/ir_contract.h"

namespace llvm {
class Module;
}  // namespace llvm

namespace weft::compiler {

// Needs: Clang's output.
void note_width_hints(llvm::Module& module);

}  // namespace weft::compiler
