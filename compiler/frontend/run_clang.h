// Runs Clang in this process, from source in memory to unoptimised spir64 IR.
#pragma once

#include "compiler/frontend/frontend.h"

namespace weft::compiler {

// #include looks in the embedded headers, then in the -I folders, then in the working folder.
Translation run_clang(llvm::LLVMContext& context, llvm::StringRef source, const BuildOptions& options,
                      std::span<const EmbeddedHeader> headers);

}  // namespace weft::compiler
