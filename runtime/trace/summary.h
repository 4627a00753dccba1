// WEFT_LOG=summary: time by kernel, printed at exit. Kernels of one name count together.
#pragma once

#include "runtime/watch/observer.h"

namespace weft::trace {

watch::Observer* start_summary();

}  // namespace weft::trace
