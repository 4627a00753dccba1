#include "scheduler/topology.h"

#include <hwloc.h>

#include <atomic>
#include <memory>

namespace weft::scheduler {
namespace {

// Names the nearest ancestor that fits, or the whole machine.
template <class Fits>
uint64_t ancestor(hwloc_obj_t object, const Fits& fits) {
  while (object->parent != nullptr && !fits(*object)) object = object->parent;
  return object->gp_index;
}

Cpu describe(hwloc_obj_t unit) {
  const auto of_type = [&](hwloc_obj_type_t type) {
    return ancestor(unit, [&](const hwloc_obj& object) { return object.type == type; });
  };
  const auto has_memory = [](const hwloc_obj& object) { return object.memory_arity != 0; };
  const auto is_near = [&](const hwloc_obj& object) { return has_memory(object) || object.type == HWLOC_OBJ_L3CACHE; };
  return {.number = unit->os_index,
          .domains = {ancestor(unit, has_memory), of_type(HWLOC_OBJ_L4CACHE), of_type(HWLOC_OBJ_L3CACHE),
                      of_type(HWLOC_OBJ_L2CACHE), of_type(HWLOC_OBJ_L1CACHE), of_type(HWLOC_OBJ_CORE),
                      ancestor(unit, is_near)}};
}

}  // namespace

Topology read_topology() {
  hwloc_topology_t topology = nullptr;
  if (hwloc_topology_init(&topology) != 0) return {};
  const std::unique_ptr<hwloc_topology, decltype(&hwloc_topology_destroy)> owner(topology, hwloc_topology_destroy);
  hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);
  if (hwloc_topology_load(topology) != 0) return {};

  Topology cpus;
  hwloc_obj_t unit = nullptr;
  while ((unit = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_PU, unit)) != nullptr) cpus.push_back(describe(unit));
  return cpus;
}

// Takes no lock, since a fork could leave one locked for good.
const Topology& machine() {
  static std::atomic<const Topology*> known = nullptr;
  const Topology* earlier = known.load();
  if (earlier != nullptr) return *earlier;
  auto read = std::make_unique<const Topology>(read_topology());
  return known.compare_exchange_strong(earlier, read.get()) ? *read.release() : *earlier;
}

}  // namespace weft::scheduler
