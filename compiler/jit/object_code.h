// From a module to an ELF object in memory.
#pragma once

#include <llvm/Support/Error.h>

#include <string>

#include "compiler/compiler.h"

namespace llvm {
class Module;
class TargetMachine;
}  // namespace llvm

namespace weft::compiler {

struct ObjectCode {
  std::string bytes;
  KernelLayout layout;
  Freedoms freedoms;
  std::string remarks;
};

// Needs what lower_kernel needs. With a `dump_path`, verifies the IR, and writes it and the assembly to that path
// followed by .ll and .s.
llvm::Expected<ObjectCode> compile_variant(llvm::Module& module, const KernelInfo& kernel, const Variant& variant,
                                           const std::string& dump_path);

// For a module that lower_kernel has left.
llvm::Expected<std::string> emit_assembly(llvm::Module& module, llvm::TargetMachine& target);

// For a module that has only variables.
llvm::Expected<ObjectCode> compile_data(llvm::Module& module);

}  // namespace weft::compiler
