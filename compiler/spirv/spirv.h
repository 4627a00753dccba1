// From a SPIR-V module to the normalised IR of ir_contract.h. Khronos's validator and translator do the reading, each
// in a process of its own, since the translator brings another LLVM and aborts on what it cannot read.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

#include <memory>

#include "compiler/compiler.h"
#include "compiler/frontend/options.h"

namespace weft::compiler::spirv {

SpirvInspection inspect(llvm::StringRef bytes, bool is_known_valid);

// Needs: a module that has passed `inspect`.
llvm::Expected<std::unique_ptr<llvm::Module>> translate(llvm::LLVMContext& context, llvm::StringRef bytes,
                                                        const ConstantValues& constants, const BuildOptions& options);

}  // namespace weft::compiler::spirv
