// From OpenCL C to the normalised IR of ir_contract.h, and from that to a table of kernels.
#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "compiler/compiler.h"
#include "compiler/frontend/included_files.h"
#include "compiler/frontend/options.h"

namespace weft::compiler {

struct Translation {
  std::unique_ptr<llvm::Module> module;  // Null on failure.
  std::string log;
  IncludedFiles included_files;
  bool reads_clock = false;  // Through __DATE__ and the like.
};

// One source to a normalised module, which may still refer to what other modules define. Deeply nested source needs a
// stack of kCompilerStackBytes.
Translation translate_source(llvm::LLVMContext& context, llvm::StringRef source, const BuildOptions& options,
                             std::span<const EmbeddedHeader> headers = {});

struct ExecutableInfo {
  std::vector<KernelInfo> kernels;
  uint64_t global_variable_bytes = 0;  // Not counting `constant` data.
};

// Makes a normalised module a whole program: drops the functions that no kernel reaches, checks the others, and
// describes the kernels. An error's message is lines for the build log.
llvm::Expected<ExecutableInfo> finish_executable(llvm::Module& module);

}  // namespace weft::compiler
