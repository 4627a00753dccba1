// Reports a barrier that only some work-items of a group reach.
//
//   barrier();   =>   arrivals[id] = here;  barrier();  if (arrivals[0] != here || arrivals[id + 1] != here)
//   report(...);
//
// Unless all have come, one of those that did finds that the first or the next has not.
#pragma once

#include "compiler/check/check_builder.h"

namespace weft::compiler {

void check_barriers(CheckBuilder& ir);

}  // namespace weft::compiler
