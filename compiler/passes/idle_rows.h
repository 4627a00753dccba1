// Ends a row's work-item loop at the first work-item that a guard such as `if (lid < s)` or `if (x < n && y < m)`
// leaves with nothing to do.
//
// Needs: a region of a kernel whose work-items stay together, and are free to run in any order.
#pragma once

#include "compiler/passes/barrier_regions.h"
#include "compiler/variant.h"

namespace weft::compiler {

class Remarks;

// Where the region has such a guard, makes it write Regions::kRestIsIdle, and sets Region::may_idle.
void note_idle_rows(Region& region, const Facts& facts, Remarks& remarks);

}  // namespace weft::compiler
