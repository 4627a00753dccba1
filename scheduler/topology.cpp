#include "scheduler/topology.h"

#include <hwloc.h>
#include <pthread.h>

#include <atomic>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <system_error>

#include "scheduler/thread.h"

// The host may have loaded an older hwloc first, which then serves these calls too. It lacks these two.
#pragma weak hwloc_cpukinds_get_by_cpuset
#pragma weak hwloc_cpukinds_get_nr

namespace weft::scheduler {
namespace {

// Version 2.4 began to rank cores.
constexpr unsigned kFirstApiWithKinds = 0x020400;

// Names the nearest ancestor that fits, or the whole machine.
template <class Fits>
uint64_t ancestor(hwloc_obj_t object, const Fits& fits) {
  while (object->parent != nullptr && !fits(*object)) object = object->parent;
  return object->gp_index;
}

std::atomic<const Topology*> known_machine = nullptr;

// hwloc has locks of its own, so a fork waits for a reading to end.
std::mutex& reading() {
  static std::mutex mutex;
  [[maybe_unused]] static const int kWatchingForks =
      pthread_atfork([] { mutex.lock(); }, [] { mutex.unlock(); }, [] { mutex.unlock(); });
  return mutex;
}

void read_machine_once() {
  if (known_machine == nullptr) known_machine = new Topology(read_topology());
}

// hwloc lists the kinds of core from the slowest, if it can rank them.
unsigned slowness_of(hwloc_topology_t topology, hwloc_obj_t unit) {
  if (hwloc_get_api_version() < kFirstApiWithKinds) return 0;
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
  // Another major version lays out its objects differently.
  if (hwloc_get_api_version() >> 16 != HWLOC_API_VERSION >> 16) return {};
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

const Topology& machine() {
  if (const Topology* known = machine_if_read()) return *known;
  const std::scoped_lock lock(reading());
  read_machine_once();
  return *known_machine;
}

const Topology* machine_if_read() { return known_machine.load(); }

// hwloc loads libraries, which must not happen while exit() destroys them.
void read_machine_in_background() {
  static bool is_exiting = false;
  [[maybe_unused]] static const int kWatchingExit = std::atexit([] {
    const std::scoped_lock lock(reading());
    is_exiting = true;
  });
  try {
    start_thread("weft-topology", [&mutex = reading()] {
      const std::scoped_lock lock(mutex);
      if (!is_exiting) read_machine_once();
    });
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): threads that are not placed only cost time.
  }
}

}  // namespace weft::scheduler
