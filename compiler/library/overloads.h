// Finds the library function behind one of OpenCL C's twelve thousand overloads. Most have no body of their own:
//  - a pointer to any address space matches a plain pointer;
//  - half is computed in float;
//  - a function of vectors applies the scalar function to each element, or `<name>_element` where that exists;
//  - under relaxed math, `relaxed_<name>` comes before `<name>`.
#pragma once

#include <optional>

#include "compiler/library/archive.h"
#include "compiler/library/signature.h"

namespace weft::compiler {

struct Overload {
  LibraryFunction function;
  // The number of elements that it is applied to, or 0 if it takes the arguments whole.
  unsigned elements = 0;
  // As the caller declared it. Empty for an unmangled name.
  Signature declared;
};

std::optional<Overload> resolve_overload(llvm::StringRef mangled, bool relaxed);

}  // namespace weft::compiler
