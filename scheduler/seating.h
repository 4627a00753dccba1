// Which of a team's threads work on a range, in which order they are woken, and whose parts are neighbours.
//
// The threads are divided into crews, which wake as one. A crew stays in one neighbourhood: the CPUs that share a
// last-level cache and a NUMA node. There the operating system may move a thread off a core that another process wants.
// A neighbourhood's crews have 1, 1, 2, 4, 8, 8... threads. The thread that shares a range takes the place of the first
// crew of its own neighbourhood.
#pragma once

#include <cstdint>
#include <vector>

#include "scheduler/allowance.h"
#include "scheduler/topology.h"
#include "scheduler/workload.h"

namespace weft::scheduler {

struct Crew {
  unsigned size = 0;
  unsigned neighbourhood = 0;
  unsigned rank = 0;  // Among the crews of its neighbourhood.
  // What kind of CPUs it stands for. Each core's first hardware thread is used before any second, and fast cores before
  // slow ones.
  unsigned hardware_thread = 0;
  unsigned slowness = 0;
};

struct Neighbourhood {
  CpuList cpus;
  unsigned node = 0;
};

// The crews that work on one range. Each of their threads has a part, and parts are in the machine's order, so the same
// share of a range falls to the same node whatever the number of members.
struct Lineup {
  struct Call {
    unsigned crew;
    unsigned first_part;
  };
  // The parts are the leaves of a tree, and come first. Above them are crews, neighbourhoods, nodes and the whole.
  struct Cluster {
    unsigned parent = 0;
    std::vector<unsigned> children{};
  };

  unsigned root() const { return static_cast<unsigned>(tree.size() - 1); }

  unsigned parts = 0;
  Call caller{};
  std::vector<Call> calls;  // In the order in which they are woken.
  std::vector<Cluster> tree;
};

class Seating {
 public:
  // A team with fewer threads than CPUs shares them with others, and only the operating system knows which are free. So
  // it has one neighbourhood, as has one with an empty topology.
  Seating(const Topology& topology, const CpuList& cpus, unsigned size);

  const std::vector<Crew>& crews() const { return crews_; }
  const std::vector<Neighbourhood>& neighbourhoods() const { return neighbourhoods_; }
  unsigned node_count() const { return neighbourhoods_.back().node + 1; }

  const Lineup& lineup(unsigned callers_cpu, const Staffing& staffing) const;

 private:
  void add_neighbourhood(const Topology& cpus, unsigned node);
  std::vector<unsigned> order_crews(unsigned home, bool is_spread) const;
  Lineup line_up(const std::vector<unsigned>& order, unsigned members) const;

  std::vector<Neighbourhood> neighbourhoods_;  // In the machine's order.
  std::vector<Crew> crews_;                    // Likewise.
  std::vector<unsigned> neighbourhood_of_cpu_;
  unsigned doublings_;
  std::vector<Lineup> lineups_;  // By the caller's neighbourhood, spread, and the members' power of two.
};

}  // namespace weft::scheduler
