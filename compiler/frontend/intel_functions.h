// Declares Intel's sub-group functions, which Clang lacks. In OpenCL C, each is declared when a
// program first names it, so that other programs pay nothing.
#pragma once

namespace clang {
class Sema;
}

namespace weft::compiler {

// Before anything is parsed.
void offer_intel_functions(clang::Sema& sema);

}  // namespace weft::compiler
