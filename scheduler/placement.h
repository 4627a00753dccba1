// Where a team's threads run, and how a team's CPUs divide into smaller teams.
#pragma once

#include <cstddef>
#include <vector>

#include "scheduler/allowance.h"
#include "scheduler/topology.h"

namespace weft::scheduler {

// For each worker index, the place of one of `cpus`, with neighbours in the machine next to each other. A place is the
// CPUs that share a last-level cache and a NUMA node: caches and pages stay near their thread, and the operating system
// can still move it off a core that another process wants.
std::vector<CpuList> worker_places(const Topology& topology, const CpuList& cpus);

// Compute units, each as the CPUs on which its one thread may run. That is a single CPU, unless a quota allows fewer
// threads than there are CPUs. No two units have a CPU in common.
using Units = std::vector<CpuList>;

// Deals `cpus` out to `count` units, which is at most as many, with neighbours in the machine next to each other.
Units compute_units(const Topology& topology, const CpuList& cpus, size_t count);

// The units of each domain that has any. A unit that spans domains keeps only its CPUs in the first.
std::vector<Units> split_by_domain(const Topology& topology, const Units& units, Domain domain);

CpuList cpus_of(const Units& units);

}  // namespace weft::scheduler
