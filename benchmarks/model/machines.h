// Machines for the model.
#pragma once

#include <string>

#include "scheduler/allowance.h"
#include "scheduler/topology.h"

namespace weft::model {

// From hwloc's notation, such as "pack:2 numa:1 l3:8 core:8 pu:2". It sets a variable, so no other thread may run.
scheduler::Topology synthetic(const std::string& description);

// As a job on part of a machine would get them: neighbours, and each core's first hardware thread before any second.
scheduler::CpuList first_cpus(const scheduler::Topology& machine, size_t count);

}  // namespace weft::model
