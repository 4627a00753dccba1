// Writes a tree as OpenCL C.
#pragma once

#include <string>

#include "tests/random/tree/tree.h"

namespace weft::random {

inline constexpr const char* kKernelName = "random_kernel";

// Leaves out the functions and variables that nothing uses.
std::string print_source(const Program& program);

std::string print_options(const Program& program);

// The launch and its arguments, as comment lines.
std::string print_launch(const Program& program);

std::string print_number(Scalar scalar, Bits bits);

}  // namespace weft::random
