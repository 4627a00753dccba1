// How much of the machine this process may use: its affinity mask and the limits of its control groups.
#pragma once

#include <pthread.h>

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

namespace weft::scheduler {

// CPUs by the operating system's numbers, in ascending order.
using CpuList = std::vector<unsigned>;

// The process's affinity mask at the first call. With OMP_PROC_BIND, GCC's OpenMP binds the main thread to its first
// place as it loads. These are then the CPUs of all its places, which it took from the mask that the process started
// with.
const CpuList& allowed_cpus();

// Best effort: a CPU may have been taken from the process since it was listed.
void confine(pthread_t thread, const CpuList& cpus);

struct GroupLimits {
  uint64_t cpus = std::numeric_limits<uint64_t>::max();  // The quota, rounded up.
  uint64_t memory_bytes = std::numeric_limits<uint64_t>::max();
};

// The tightest limits of the process's cgroups (v1 or v2) and their ancestors. `root` holds proc/ and sys/.
GroupLimits group_limits(const std::string& root = "/");

}  // namespace weft::scheduler
