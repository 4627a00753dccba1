// Which CPUs of the machine share what, from hwloc.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace weft::scheduler {

// `neighbourhood` is the smaller of a NUMA node and a level 3 cache.
enum class Domain : uint8_t { numa, l4, l3, l2, l1, core, neighbourhood };
inline constexpr size_t kDomainCount = 7;

struct Cpu {
  // Equal for the CPUs of one domain, and for all CPUs if the machine has no such domains.
  uint64_t in(Domain domain) const { return domains[static_cast<size_t>(domain)]; }

  unsigned number = 0;  // The operating system's.
  std::array<uint64_t, kDomainCount> domains{};
  unsigned slowness = 0;  // 0 for the fastest kind of core.
};

// With neighbours in the machine next to each other. Empty if it cannot be read.
using Topology = std::vector<Cpu>;

// Takes 10 ms or more.
Topology read_topology();

// Read at the first call.
const Topology& machine();
// Null until then.
const Topology* machine_if_read();
void read_machine_in_background();

}  // namespace weft::scheduler
