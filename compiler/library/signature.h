// The name and parameter types of an OpenCL C function, read from its mangled name.
//
// LLVM's demangler cannot do this: Clang counts the unwritten private address space among the substitutions.
#pragma once

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

#include <optional>
#include <string>

namespace weft::compiler {

// Without qualifiers, and with OpenCL's own types as builtins/ spells them.
struct Parameter {
  std::string scalar;
  unsigned width = 1;
  bool is_pointer = false;
  unsigned address_space = 0;
};

struct Signature {
  // The function's key in the archive.
  [[nodiscard]] std::string key() const;

  std::string name;
  llvm::SmallVector<Parameter, 6> parameters;
};

// Gives nothing for a name that no built-in function could have.
std::optional<Signature> parse_signature(llvm::StringRef mangled);

}  // namespace weft::compiler
