// A program, which is its binary. An executable also compiles its kernels, and holds the variables that they share.
#pragma once

#include <llvm/Support/Error.h>

#include <memory>
#include <string>

#include "compiler/compiler.h"
#include "compiler/program/disk_cache.h"

namespace weft::compiler {

// What all programs of one compiler share. It outlives them.
struct ProgramSettings {
  DiskCache cache;
  std::string dump_folder;  // Empty for no dumps.
  DebugSettings debug;
};

// Fails if the binary is damaged or foreign.
llvm::Expected<std::shared_ptr<const Program>> open_program(std::string binary, const ProgramSettings& settings);

}  // namespace weft::compiler
