// Gathers the constructors of a whole program's variables into one kernel, and their destructors into another. The
// runtime runs each once, on one work-item. A program that has no constructor or no destructor lacks that kernel.
#pragma once

namespace llvm {
class Module;
}  // namespace llvm

namespace weft::compiler {

// Needs: a normalised module.
void make_program_scope_kernels(llvm::Module& module);

}  // namespace weft::compiler
