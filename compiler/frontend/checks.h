// Finds what Clang accepts and Weft cannot run, so that the build fails and not a later launch.
#pragma once

#include <llvm/Support/Error.h>

#include <string>

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace weft::compiler {

// What LLVM's verifier says, or nothing if the module is valid. Faulty debug records are dropped instead.
std::string find_invalid_code(llvm::Module& module);

// Refuses recursion, undefined functions and variables, inline assembly, calls through pointers, arrays of
// variable size, and the intrinsics that intrinsics.h does not allow. The message has a line for each.
llvm::Error check_program(llvm::Module& module);

// A line for the build log, at the function's definition.
llvm::Error error_at(const llvm::Function& function, const llvm::Twine& message);

}  // namespace weft::compiler
