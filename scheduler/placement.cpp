#include "scheduler/placement.h"

#include <hwloc.h>

#include <algorithm>
#include <iterator>
#include <memory>

namespace weft::scheduler {
namespace {

hwloc_obj_t domain_of(hwloc_obj_t object) {
  while (object->parent != nullptr && object->type != HWLOC_OBJ_L3CACHE && object->memory_arity == 0) {
    object = object->parent;
  }
  return object;
}

}  // namespace

std::vector<CpuList> seats(const CpuList& cpus) {
  hwloc_topology_t topology = nullptr;
  if (hwloc_topology_init(&topology) != 0) return {};
  const std::unique_ptr<hwloc_topology, decltype(&hwloc_topology_destroy)> owner(topology, hwloc_topology_destroy);
  hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);
  if (hwloc_topology_load(topology) != 0) return {};

  std::vector<CpuList> result;
  hwloc_obj_t unit = nullptr;
  while ((unit = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_PU, unit)) != nullptr) {
    if (!std::ranges::binary_search(cpus, unit->os_index)) continue;
    const hwloc_const_cpuset_t domain = domain_of(unit)->cpuset;
    std::ranges::copy_if(cpus, std::back_inserter(result.emplace_back()),
                         [&](unsigned cpu) { return hwloc_bitmap_isset(domain, cpu) != 0; });
  }
  return result;
}

}  // namespace weft::scheduler
