// Clang's command line for a build, and the headers that every program starts with.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <span>
#include <string>
#include <vector>

#include "compiler/frontend/options.h"
#include "compiler/ir_contract.h"

namespace weft::compiler {

struct StandardHeader {
  llvm::StringRef path;
  llvm::StringRef text;  // Followed by a zero byte.
};

std::span<const StandardHeader> standard_headers();

std::vector<std::string> clang_arguments(const BuildOptions& options);

}  // namespace weft::compiler
