// A device, as a launch needs it.
#pragma once

#include "scheduler/team.h"
#include "target/target.h"

namespace weft::launch {

struct Processor {
  Processor(const target::Target& target, const scheduler::CpuList& cpus, unsigned threads)
      : target(target), team(cpus, threads) {}

  const target::Target& target;
  scheduler::Team team;
};

}  // namespace weft::launch
