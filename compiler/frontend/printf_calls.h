// Turns each call of printf into one call of a host function with fixed parameters.
//
//   printf(format, i, v2)   =>   values = {i, v2.x, v2.y};  __weft_printf(__weft_launch(), format, "i\1f\2", values)
//
// Program binaries hold these calls, so their form is part of the binary format.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace weft::compiler {

// i32 (ptr launch, constant ptr format, constant ptr types, ptr values). `types` has two bytes for each argument, a
// PrintfType and its number of elements, and then a zero. `values` has 8 bytes for each element.
inline constexpr llvm::StringLiteral kPrintfFunction = "__weft_printf";

// Integers are extended with zeros, and every floating-point type becomes a double.
enum class PrintfType : char { int8 = 'b', int16 = 's', int32 = 'i', int64 = 'l', real = 'f', pointer = 'p' };

bool is_printf(const llvm::Function& function);

void lower_printf_calls(llvm::Module& module);

}  // namespace weft::compiler
