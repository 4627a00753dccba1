// LLVM's code generator for each instruction set.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <memory>

#include "abi/isa.h"

namespace llvm {
class TargetMachine;
}  // namespace llvm

namespace weft::compiler {

inline constexpr llvm::StringLiteral kTargetTriple = "x86_64-unknown-linux-gnu";

// The CPU that code is tuned for: this machine's.
llvm::StringRef tuning_cpu();

// It has exactly the features of `isa`, whatever the CPU has, so functions need no target attributes. It fuses a
// multiplication and an addition only where the IR allows that. One thread at a time may use it.
std::unique_ptr<llvm::TargetMachine> make_target_machine(abi::Isa isa, llvm::StringRef cpu = tuning_cpu());

}  // namespace weft::compiler
