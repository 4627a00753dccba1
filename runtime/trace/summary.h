// Time by kernel, which WEFT_LOG=summary prints at exit. Kernels of one name count together.
#pragma once

#include <cstdint>
#include <string>

namespace weft::trace {

// These are only for use when the summary is asked for.
void count_build(uint64_t nanoseconds);
void count_compile(const std::string& kernel, uint64_t nanoseconds);
void count_launch(const std::string& kernel, uint64_t nanoseconds);

}  // namespace weft::trace
