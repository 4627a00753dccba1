// The files that a module's debug information names. With -g or -gembed-source, DIFile::getSource() has their text.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

namespace llvm {
class DIFile;
class Module;
}  // namespace llvm

namespace weft::compiler {

// Calls `replacement` once for each file.
void replace_source_files(llvm::Module& module, llvm::function_ref<llvm::DIFile*(llvm::DIFile&)> replacement);

// Whether any of it was built with -g.
bool describes_variables(const llvm::Module& module);

}  // namespace weft::compiler
