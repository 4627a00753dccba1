// A program's bitcode, and the modules that are cut from it for the code generator.
//
// In a program without `global` variables, each kernel's module has its own copy of the `constant` data that it uses.
// With them, a pointer can outlive a kernel's code. So all data then lives once, in a module of its own, and kernels
// keep the `constant` initialisers only for the optimiser to read.
#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

#include <memory>
#include <string>

namespace weft::compiler {

std::string write_bitcode(const llvm::Module& module);

using ModuleResult = llvm::Expected<std::unique_ptr<llvm::Module>>;

ModuleResult read_whole_module(llvm::LLVMContext& context, llvm::StringRef bitcode);

// Reads only what the kernel reaches, and leaves what lower_kernel needs.
ModuleResult read_kernel_module(llvm::LLVMContext& context, llvm::StringRef bitcode, llvm::StringRef kernel,
                                bool shares_variables);

// Exports every program-scope variable, and kVariablesSymbol.
ModuleResult read_variables_module(llvm::LLVMContext& context, llvm::StringRef bitcode);
inline constexpr llvm::StringLiteral kVariablesSymbol = "weft_variables";

}  // namespace weft::compiler
