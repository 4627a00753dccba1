// Bounds what a few tokens of an initialiser can make Clang fill in, since it keeps every element in memory.
//
//   int a[] = {[1 << 28] = 1};     int b[] = {[0 ... 1 << 28] = 1};     char c[1L << 34] = "";
//
// Lists are checked as they are parsed: the linker sends Clang's own calls to initialisers.cpp.
#pragma once

namespace clang {
class Decl;
}  // namespace clang

namespace weft::compiler {

// The limits are for a whole program. This starts the count for the one that the calling thread will parse.
void reset_initialiser_limits();

// Comes before code is generated for the declaration. Past kMaxStringPaddingBytes, reports an error.
void check_string_padding(const clang::Decl& declaration);

}  // namespace weft::compiler
