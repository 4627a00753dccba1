// What LLVM reports through a context. Left to itself it would print that, and exit after an error.
#pragma once

#include <cstdint>
#include <string>

namespace llvm {
class LLVMContext;
}  // namespace llvm

namespace weft::compiler {

struct Diagnostics {
  std::string errors;
  uint64_t frame_bytes = 0;  // The sum over the emitted functions that have kReportFrameAttribute.
};

inline constexpr const char* kReportFrameAttribute = "warn-stack-size";  // With the value "0".

// The context owns the result.
const Diagnostics& collect_diagnostics(llvm::LLVMContext& context);

}  // namespace weft::compiler
