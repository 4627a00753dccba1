// Which of LLVM's intrinsics a program may call, through Clang's __builtin functions or through SPIR-V. Those that only
// compute or hint are allowed. Any other could reach the host's stack, registers or control flow, or has no code on
// x86.
#pragma once

#include <string>

namespace llvm {
class IntrinsicInst;
}  // namespace llvm

namespace weft::compiler {

bool is_allowed(const llvm::IntrinsicInst& call);

// The name in the source where it is known, and otherwise LLVM's.
std::string builtin_name(const llvm::IntrinsicInst& call);

}  // namespace weft::compiler
