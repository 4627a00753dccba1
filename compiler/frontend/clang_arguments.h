// Clang's command line for a build, and the headers that every program starts with.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <span>
#include <string>
#include <vector>

#include "compiler/frontend/options.h"

namespace weft::compiler {

// These exist only in memory. The source shares a folder with its embedded headers, so they are found first.
inline constexpr llvm::StringLiteral kEmbeddedFolder = "/<embedded>/";
inline constexpr llvm::StringLiteral kSourceName = "<source>";

struct StandardHeader {
  llvm::StringRef path;
  llvm::StringRef text;  // Followed by a zero byte.
};

std::span<const StandardHeader> standard_headers();

std::vector<std::string> clang_arguments(const BuildOptions& options);

}  // namespace weft::compiler
