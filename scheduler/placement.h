// How a team's CPUs divide into domains, and into smaller teams.
#pragma once

#include <cstddef>
#include <vector>

#include "scheduler/allowance.h"
#include "scheduler/topology.h"

namespace weft::scheduler {

// Those of `cpus` that the topology lacks come last.
Topology in_machine_order(const Topology& topology, const CpuList& cpus);

// The CPUs of each domain that has any.
std::vector<Topology> group_by(const Topology& cpus, Domain domain);

// Compute units, each as the CPUs on which its one thread may run. That is a single CPU, unless a quota allows fewer
// threads than there are CPUs. No two units have a CPU in common.
using Units = std::vector<CpuList>;

// Deals `cpus` out to `count` units, which is at most as many, with neighbours in the machine next to each other.
Units compute_units(const Topology& topology, const CpuList& cpus, size_t count);

// The units of each domain that has any. A unit that spans domains keeps only its CPUs in the first.
std::vector<Units> split_by_domain(const Topology& topology, const Units& units, Domain domain);

CpuList cpus_of(const Units& units);

}  // namespace weft::scheduler
