// Gives a value to what OpenCL leaves unspecified and LLVM leaves undefined. Otherwise a division by zero would trap
// in the host's process, or let the optimiser delete the code around it.
//
//   udiv n, d      =>   udiv n, (d == 0 ? 1 : d)
//   fptosi x       =>   freeze (fptosi x)
//
// A guard depends on the divisor alone, so a uniform divisor stays uniform and a constant one stays constant.
#pragma once

namespace llvm {
class Function;
}  // namespace llvm

namespace weft::compiler {

void define_operations(llvm::Function& function);

}  // namespace weft::compiler
