// Assertions. One that fails ends the compile with its message, and leaves the host's process alone.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/Twine.h>

namespace llvm {
class Function;
class Instruction;
class Module;
}  // namespace llvm

namespace weft::compiler {

// For conditions that cost next to nothing. They are always checked.
void ensure(bool holds, const llvm::Twine& claim);

// Whether the costly checks below run: with WEFT_VERIFY=1, as in all tests.
bool is_verifying();
void start_verifying();

void verify_ir(const llvm::Module& module, const llvm::Twine& when);

// That no instruction is of a kind that a pass cannot take, or must not leave.
void verify_none(const llvm::Function& function, llvm::function_ref<bool(const llvm::Instruction&)> is_forbidden,
                 const llvm::Twine& claim);

}  // namespace weft::compiler
