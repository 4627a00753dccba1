// What the code generator calls by itself, for operations that the CPU lacks.
#pragma once

#include <map>
#include <string>

namespace weft::compiler {

// Their addresses by name, from libgcc and the C library.
std::map<std::string, const void*> support_routines();

}  // namespace weft::compiler
