// Runs a program on bytes in memory, unseen by the host: it gets no SIGCHLD, its `wait` finds no child, and its
// signal settings and open files do not matter. Nothing is written to disk.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

#include <cstdint>
#include <string>

namespace weft::compiler::spirv {

struct ChildLimits {
  unsigned seconds = 120;
  uint64_t memory_bytes = uint64_t{4} << 30;
  uint64_t output_bytes = uint64_t{1} << 30;
};

struct ChildResult {
  bool succeeded = false;
  std::string output;
  std::string messages;  // Its standard error.
};

// `command` starts with the program's path. It is an error if the program cannot start or runs out of time; a crash is
// only a failure.
llvm::Expected<ChildResult> run_child(llvm::ArrayRef<const char*> command, llvm::StringRef input,
                                      const ChildLimits& limits = {});

}  // namespace weft::compiler::spirv
