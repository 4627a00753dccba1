// What a thread does around kernel code. It calls see_new_code() first.
//
// FloatMode gives a scope OpenCL's floating-point state, and then gives the thread its own back, exception flags
// included. Its argument says whether denormals are to count as zero.
#pragma once

#ifdef __aarch64__
#include "target/aarch64_float_mode.h"
#else
#include "target/x86_float_mode.h"
#endif
