// A team on a simulated clock. The scheduler's own code decides who is woken and who takes which chunk. Only the
// threads are made up: each step takes what Costs says, with seeded noise.
#pragma once

#include <cstdint>
#include <map>
#include <random>
#include <vector>

#include "benchmarks/model/costs.h"
#include "scheduler/seating.h"
#include "scheduler/workload.h"

namespace weft::model {

struct Launch {
  scheduler::Workload work;
  double nanoseconds = 0;  // Of arithmetic, on one fast core.
  bool streams = false;    // It moves all of `work.bytes` to or from memory.
};

// A thread is known by its crew and its seat there. The caller has those of the crew that it stands in for.
struct Thread {
  unsigned crew = 0;
  unsigned seat = 0;

  auto operator<=>(const Thread&) const = default;
};

struct Chunk {
  Thread thread;
  uint64_t first;
  uint64_t end;
};

struct Outcome {
  double nanoseconds = 0;
  unsigned members = 1;  // That the range needed.
  unsigned woken = 0;
  unsigned most_woken_by_one = 0;
  uint64_t probes = 0;
  std::vector<Thread> owners;  // Of each part.
  std::vector<Chunk> chunks;   // In the order in which they were taken.
};

class SimulatedTeam {
 public:
  SimulatedTeam(const scheduler::Topology& machine, const scheduler::CpuList& cpus, const Costs& costs = {});

  const scheduler::Crew& crew_of(Thread thread) const { return seating_.crews()[thread.crew]; }
  unsigned node_of(Thread thread) const { return seating_.neighbourhoods()[crew_of(thread).neighbourhood].node; }

  // As Team::run, with a rate that is known, and as Team::share.
  Outcome run(const Launch& launch, scheduler::Rate& rate);
  Outcome share(const Launch& launch, double estimate);

  // Shares a launch over new memory, which from then on lies where its threads have touched it.
  void touch_first(const Launch& launch, double estimate);
  unsigned node_of_page(double share_of_range) const;

  unsigned callers_cpu = 0;
  bool helpers_are_asleep = false;  // Otherwise the launch follows another at once.
  std::map<Thread, double> delays;  // Until a thread gets a core.

 private:
  class Run;

  const scheduler::Seating seating_;
  const unsigned size_;
  const Costs costs_;
  std::map<double, unsigned> pages_;  // The node of each stretch, by the share of the range before it.
  std::mt19937 random_{1};            // NOLINT(bugprone-random-generator-seed): runs are to be repeatable.
};

}  // namespace weft::model
