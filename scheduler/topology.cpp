#include "scheduler/topology.h"

#include <hwloc.h>

#include <atomic>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <system_error>

#include "scheduler/thread.h"

namespace weft::scheduler {
namespace {

// Names the nearest ancestor that fits, or the whole machine.
template <class Fits>
uint64_t ancestor(hwloc_obj_t object, const Fits& fits) {
  while (object->parent != nullptr && !fits(*object)) object = object->parent;
  return object->gp_index;
}

std::atomic<const Topology*> known_machine = nullptr;

// hwloc lists the kinds of core from the slowest, if it can rank them.
unsigned slowness_of(hwloc_topology_t topology, hwloc_obj_t unit) {
  const int kind = hwloc_cpukinds_get_by_cpuset(topology, unit->cpuset, 0);
  return kind < 0 ? 0 : hwloc_cpukinds_get_nr(topology, 0) - 1 - kind;
}

Cpu describe(hwloc_topology_t topology, hwloc_obj_t unit) {
  const auto of_type = [&](hwloc_obj_type_t type) {
    return ancestor(unit, [&](const hwloc_obj& object) { return object.type == type; });
  };
  const auto has_memory = [](const hwloc_obj& object) { return object.memory_arity != 0; };
  const auto is_near = [&](const hwloc_obj& object) { return has_memory(object) || object.type == HWLOC_OBJ_L3CACHE; };
  return {.number = unit->os_index,
          .domains = {ancestor(unit, has_memory), of_type(HWLOC_OBJ_L4CACHE), of_type(HWLOC_OBJ_L3CACHE),
                      of_type(HWLOC_OBJ_L2CACHE), of_type(HWLOC_OBJ_L1CACHE), of_type(HWLOC_OBJ_CORE),
                      ancestor(unit, is_near)},
          .slowness = slowness_of(topology, unit)};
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
  while ((unit = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_PU, unit)) != nullptr)
    cpus.push_back(describe(topology, unit));
  return cpus;
}

// Takes no lock, since a fork could leave one locked for good.
const Topology& machine() {
  const Topology* earlier = machine_if_read();
  if (earlier != nullptr) return *earlier;
  auto read = std::make_unique<const Topology>(read_topology());
  return known_machine.compare_exchange_strong(earlier, read.get()) ? *read.release() : *earlier;
}

const Topology* machine_if_read() { return known_machine.load(); }

// hwloc loads libraries, which must not happen while exit() destroys them.
void read_machine_in_background() {
  static std::mutex busy;
  static bool is_exiting = false;
  [[maybe_unused]] static const int kWatchingExit = std::atexit([] {
    if (threads_lost_in_fork()) return;
    const std::scoped_lock lock(busy);
    is_exiting = true;
  });
  try {
    start_thread("weft-topology", [] {
      const std::scoped_lock lock(busy);
      if (!is_exiting) machine();
    });
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): threads that are not placed only cost time.
  }
}

}  // namespace weft::scheduler
