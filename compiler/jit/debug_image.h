// Shows loaded code to debuggers and profilers, as the ELF file that a linker would have made for that address.
//
// A debugger reads the file from memory, through gdb's interface for generated code. For a profiler it is also written
// to the disk and mapped over the code, so that samples fall in an ordinary library, with symbols and line tables.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/ExecutionEngine/Orc/TargetProcess/JITLoaderGDB.h>
#include <llvm/Support/Error.h>

#include <cstdint>
#include <string>

namespace weft::compiler {

// Must not outlive the loaded code.
class DebugImage {
 public:
  // `object` is our own, and its `symbol` was loaded at `address`.
  DebugImage(llvm::StringRef object, llvm::StringRef symbol, const void* address);
  DebugImage(const DebugImage&) = delete;
  DebugImage& operator=(const DebugImage&) = delete;
  ~DebugImage();

  // Makes a new file whose name starts with `prefix`. No thread may be running the code.
  llvm::Error map_from_file(const std::string& prefix) const;

 private:
  std::string bytes_;
  char* code_pages_ = nullptr;
  uint64_t code_bytes_ = 0;
  uint64_t code_offset_ = 0;  // In the file.
  jit_code_entry entry_{};
};

}  // namespace weft::compiler
