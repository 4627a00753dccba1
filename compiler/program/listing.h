// Kernels' code as a file for people and other tools to read.
#pragma once

#include <llvm/Support/Error.h>

#include <span>
#include <string>

#include "compiler/compiler.h"
#include "compiler/program/binary.h"

namespace weft::compiler {

// All the variants must have one instruction set.
llvm::Expected<std::string> list_kernels(const BinaryContents& program, std::span<const KernelVariant> kernels,
                                         ListingFormat format);

}  // namespace weft::compiler
