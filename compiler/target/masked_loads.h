// Keeps each masked load of AVX-512 an instruction of its own.
//
// LLVM 22's peephole pass folds such a load into any sole user that has the same mask. But a shuffle applies its mask
// to the result alone: it reads the elements that should have been zero, or that lie beyond the buffer.
//
//   vmovdqa32 (%rax), %xmm0 {%k1} {z};  vpshufd $57, %xmm0, %xmm0 {%k1} {z}   stays as it is
//
// The code generator also makes masked loads from selections, so this cannot be done in the IR.
#pragma once

namespace weft::compiler {

// Adds the step to every later run of the code generator.
void keep_masked_loads_apart();

}  // namespace weft::compiler
