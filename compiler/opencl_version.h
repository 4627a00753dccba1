// The version of OpenCL that the platform and its devices report, and that kernels see as __OPENCL_VERSION__.
#pragma once

#include <cstdint>

#include "compiler/spirv_tools.h"

namespace weft::compiler {

// After "3.". OpenCL 3.1 requires SPIR-V, and Weft always has the rest of it.
inline uint32_t opencl_minor_version() { return spirv::has_tools() ? 1 : 0; }

}  // namespace weft::compiler
