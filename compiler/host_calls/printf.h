// OpenCL's printf, which kernels call in the form that ir_contract.h gives.
#pragma once

#include <cstdint>

#include "abi/launch.h"

namespace weft::compiler {

// Hands the launch's sink the whole text at once, in the C locale. Gives 0, or -1 if the text was dropped or a
// conversion was malformed or had no fitting argument. Such a conversion is printed as it is written.
int kernel_printf(const abi::Launch* launch, const char* format, const char* types, const uint64_t* values) noexcept;

}  // namespace weft::compiler
