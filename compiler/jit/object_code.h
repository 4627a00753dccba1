// From a module to an ELF object in memory.
#pragma once

#include <llvm/Support/Error.h>

#include <string>
#include <vector>

#include "compiler/compiler.h"
#include "compiler/jit/source_lines.h"

namespace llvm {
class Module;
class TargetMachine;
}  // namespace llvm

namespace weft::compiler {

struct ObjectCode {
  std::string bytes;
  CodeInfo info{};
  bool has_debug_info = false;
  std::vector<SourceFile> sources{};  // Named by the debug information, and still to be written.
};

// Needs what lower_kernel needs. With a `dump_path`, verifies the IR, and writes it and the assembly to that path
// followed by .ll and .s. Debug information is kept only for a profiler, or for a program built with -g.
llvm::Expected<ObjectCode> compile_variant(llvm::Module& module, const KernelInfo& kernel, const Variant& variant,
                                           const Effort& effort, const std::string& dump_path,
                                           const DebugSettings& debug);

// For a module that lower_kernel has left. Comments give the source lines.
llvm::Expected<std::string> emit_assembly(llvm::Module& module, llvm::TargetMachine& target);

// Leaves a file alone if it has the right size, since a debugger may be reading it.
llvm::Error write_sources(const ObjectCode& object);

// For a module that has only variables.
llvm::Expected<ObjectCode> compile_data(llvm::Module& module);

}  // namespace weft::compiler
