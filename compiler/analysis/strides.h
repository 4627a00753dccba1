// How a step from one lane to the next carries through integer and pointer arithmetic.
//
// In a 32-bit launch, strides hold modulo 2^32 only, which lets them pass through `int` to `size_t` conversions.
// That is enough for addresses: two work-items on either side of a wrap would be further apart than any buffer is long.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/IR/Instruction.h>

#include <cstdint>
#include <optional>

namespace weft::compiler {

// In bytes for a pointer. Zero means uniform; nothing, that there is no constant stride.
using Stride = std::optional<int64_t>;

// The stride of an instruction that is linear in its operands, from theirs.
Stride linear_stride(const llvm::Instruction& instruction, bool fits_32_bits,
                     llvm::function_ref<Stride(const llvm::Value*)> stride_of);

bool is_linear(const llvm::Instruction& instruction, bool fits_32_bits);

}  // namespace weft::compiler
