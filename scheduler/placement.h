// Where a team's threads run, from hwloc's topology.
#pragma once

#include <vector>

#include "scheduler/allowance.h"

namespace weft::scheduler {

// One seat for each of `cpus`, with neighbours in the machine next to each other. A seat is the CPUs that share a
// last-level cache and a NUMA node: caches and pages stay near their thread, and the operating system can still move
// it off a core that another process wants. Takes 10 ms or more. Empty if the topology cannot be read.
std::vector<CpuList> seats(const CpuList& cpus);

}  // namespace weft::scheduler
