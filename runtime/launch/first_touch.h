// A page stays on the NUMA node whose core touches it first. A launch that runs whole touches its new buffers where it
// will later work on them. One that runs in slices would scatter each slice's pages over all nodes.
#pragma once

#include "runtime/launch/facts.h"
#include "scheduler/team.h"

namespace weft::launch {

// Has each member bring in the pages of its own part of the large, untouched buffers that the launch may well fill. No
// byte changes.
void place_new_pages(scheduler::Team& team, const LaunchView& launch);

}  // namespace weft::launch
