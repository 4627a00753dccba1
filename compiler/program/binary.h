// Program binaries, whose format docs/program-binaries.md gives.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

#include <cstdint>
#include <string>
#include <vector>

#include "compiler/compiler.h"

namespace weft::compiler {

inline constexpr uint64_t kBinaryFormat = 1;

struct BinaryContents {
  ProgramType type = ProgramType::object;
  std::vector<KernelInfo> kernels;
  uint64_t global_variable_bytes = 0;
  llvm::StringRef bitcode;
};

std::string write_binary(const BinaryContents& contents);

// Checks the whole binary without reading its bitcode. The result points into `binary`.
llvm::Expected<BinaryContents> read_binary(llvm::StringRef binary);

// 16 bytes that stand for `bytes`.
std::string checksum(llvm::StringRef bytes);

}  // namespace weft::compiler
