#include "benchmarks/model/machines.h"

#include <algorithm>
#include <cstdlib>
#include <map>

namespace weft::model {

using scheduler::Cpu;

scheduler::Topology synthetic(const std::string& description) {
  setenv("HWLOC_SYNTHETIC", description.c_str(), 1);
  scheduler::Topology topology = scheduler::read_topology();
  unsetenv("HWLOC_SYNTHETIC");
  return topology;
}

scheduler::CpuList first_cpus(const scheduler::Topology& machine, size_t count) {
  std::map<uint64_t, unsigned> threads_of_core;
  std::multimap<unsigned, unsigned> by_thread;
  for (const Cpu& cpu : machine) by_thread.emplace(threads_of_core[cpu.in(scheduler::Domain::core)]++, cpu.number);
  scheduler::CpuList cpus;
  for (const auto& [thread, number] : by_thread) {
    if (cpus.size() < count) cpus.push_back(number);
  }
  std::ranges::sort(cpus);
  return cpus;
}

}  // namespace weft::model
