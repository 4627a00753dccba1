// Checks the NDRange that the host or a kernel asks for. Both functions throw the codes of clEnqueueNDRangeKernel.
#pragma once

#include <cstddef>
#include <cstdint>

#include "abi/launch.h"
#include "compiler/kernel_info.h"
#include "runtime/launch/plan.h"

namespace weft::launch {

// A null global size is an empty range.
Range read_global_range(uint32_t dimensions, const size_t* offset, const size_t* global_size);

// Zeros where neither the call nor the kernel names one.
abi::Extent read_local_size(const compiler::KernelInfo& kernel, const Range& range, const size_t* given);

}  // namespace weft::launch
