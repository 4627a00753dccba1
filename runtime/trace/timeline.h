// WEFT_TRACE: calls, commands and kernels on a timeline.
#pragma once

#include "runtime/watch/observer.h"

namespace weft::trace {

watch::Observer* start_timeline();

}  // namespace weft::trace
