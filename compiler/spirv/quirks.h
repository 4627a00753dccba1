// Quirks that well-known compilers make, LLVM 22's back end above all. Each breaks a rule of the validator and yet has
// only one meaning.
#pragma once

#include "compiler/spirv/module.h"

namespace weft::compiler::spirv {

// Rewrites those for which one valid instruction does the same.
void repair_quirks(Module& module);

// Replaces the others by undefined values, in a copy of the module that only the validator is to see.
void hide_quirks(Module& module);

// Whether this is OpenCL.std's printf, whose format may be an array, or in any address space.
bool is_printf(const Instruction& instruction, const Definitions& definitions);

// Whether this is an OpAny or OpAll of integers, which is about their highest bits, as in OpenCL C.
bool tests_integers(const Instruction& instruction, const Definitions& definitions);

}  // namespace weft::compiler::spirv
