// What the steps of sharing a range cost, in nanoseconds, and how fast memory is, in bytes for each nanosecond.
#pragma once

#include "scheduler/allowance.h"

namespace weft::model {

// The defaults are round figures for a server.
struct Costs {
  double launch = 1'000;  // All of a launch that does not depend on its size.
  double line = 50;       // To fetch a cache line from a core of the same neighbourhood.
  double part = 10;       // To set one up.
  // To call a crew, for the thread that calls, and from there until a thread of the crew works.
  double call_awake = 500;
  double arrival_awake = 1'000;
  double call_asleep = 4'000;  // For each thread.
  double arrival_asleep = 30'000;
  double sleeper = 10;           // oneTBB looks at every sleeping thread, under one lock, to wake any.
  double sleeper_if_awake = 10;  // The same, when the crew that is called is still awake.

  double core_bandwidth = 20;
  double neighbourhood_bandwidth = 60;
  double node_bandwidth = 400;

  // A machine of two cores cannot show these, so they are never measured.
  double far_line_factor = 3;       // For a line from another neighbourhood.
  double remote_page_factor = 2;    // For a byte on another node.
  double second_thread_gain = 1.2;  // Of a core that runs two threads.
  double slow_core_factor = 2;
};

// On this machine, which needs two CPUs. The bandwidths of a neighbourhood and a node are left as they are.
Costs measure_costs();

// Of a plain loop with one thread on each of the CPUs.
double measure_bandwidth(const scheduler::CpuList& cpus);

}  // namespace weft::model
