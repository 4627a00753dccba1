// Loads the compiler library, which lies beside this one. Until then, the process has no LLVM of ours in it.
#pragma once

#include <string>

#include "compiler/compiler.h"

namespace weft::core {

inline constexpr const char* kCompilerLibraryName = "libweft-compiler.so";

// Throws `error_code` if the library cannot be loaded, or is from another build.
compiler::Compiler& open_compiler(const std::string& path, const compiler::CacheSettings& cache,
                                  const compiler::DebugSettings& debug, int error_code);
// The same, once, with the platform's settings.
compiler::Compiler& load_compiler(int error_code);

}  // namespace weft::core
