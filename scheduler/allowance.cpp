#include "scheduler/allowance.h"

#include <dlfcn.h>
#include <link.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <locale>
#include <memory>
#include <set>
#include <string>

namespace weft::scheduler {
namespace {

namespace fs = std::filesystem;

// One cpu_set_t holds 1,024 CPUs, and Linux can be built for 8,192.
using Mask = std::array<cpu_set_t, 8>;

// The numbers at the start of a file. Those that are missing, "max" or negative are 0.
std::array<uint64_t, 2> read_numbers(const fs::path& path) {
  std::ifstream file(path);
  file.imbue(std::locale::classic());
  int64_t first = 0;
  int64_t second = 0;
  file >> first >> second;
  return {static_cast<uint64_t>(std::max<int64_t>(first, 0)), static_cast<uint64_t>(std::max<int64_t>(second, 0))};
}

void tighten(GroupLimits& limits, const fs::path& group) {
  const auto limit_cpus = [&](uint64_t quota, uint64_t period) {
    if (quota != 0 && period != 0) limits.cpus = std::min(limits.cpus, (quota + period - 1) / period);
  };
  const auto [quota, period] = read_numbers(group / "cpu.max");
  limit_cpus(quota, period);
  limit_cpus(read_numbers(group / "cpu.cfs_quota_us")[0], read_numbers(group / "cpu.cfs_period_us")[0]);
  for (const char* name : {"memory.max", "memory.limit_in_bytes"}) {
    const uint64_t bytes = read_numbers(group / name)[0];
    if (bytes != 0) limits.memory_bytes = std::min(limits.memory_bytes, bytes);
  }
}

// Python's wheels bring copies of the library under longer names.
std::vector<std::string> loaded_copies_of_libgomp() {
  std::vector<std::string> paths;
  const auto add = [](dl_phdr_info* library, size_t, void* found) {
    if (fs::path(library->dlpi_name).filename().native().starts_with("libgomp"))
      static_cast<std::vector<std::string>*>(found)->emplace_back(library->dlpi_name);
    return 0;
  };
  dl_iterate_phdr(add, &paths);
  return paths;
}

std::vector<CpuList> openmp_places(const std::string& path) {
  const std::unique_ptr<void, int (*)(void*)> library(dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD), dlclose);
  if (!library) return {};
  const auto count = reinterpret_cast<int (*)()>(dlsym(library.get(), "omp_get_num_places"));
  const auto size_of = reinterpret_cast<int (*)(int)>(dlsym(library.get(), "omp_get_place_num_procs"));
  const auto read = reinterpret_cast<void (*)(int, unsigned*)>(dlsym(library.get(), "omp_get_place_proc_ids"));
  // LLVM's library may stand in under this name, and asking that would make it bind this thread.
  if (count == nullptr || size_of == nullptr || read == nullptr || dlsym(library.get(), "__kmpc_begin") != nullptr)
    return {};
  std::vector<CpuList> places(count());
  for (int place = 0; CpuList& cpus : places) {
    cpus.resize(size_of(place));
    read(place++, cpus.data());
  }
  return places;
}

CpuList main_threads_cpus() {
  Mask mask{};
  sched_getaffinity(getpid(), sizeof mask, mask.data());
  CpuList cpus;
  for (unsigned cpu = 0; cpu < mask.size() * CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET_S(cpu, sizeof mask, mask.data())) cpus.push_back(cpu);
  }
  return cpus;
}

CpuList find_allowed_cpus() {
  CpuList bound = main_threads_cpus();
  // Places that come from this list may lie outside the mask that the process was given.
  if (std::getenv("GOMP_CPU_AFFINITY") != nullptr) return bound;
  std::set<unsigned> cpus(bound.begin(), bound.end());
  for (const std::string& library : loaded_copies_of_libgomp()) {
    const std::vector<CpuList> places = openmp_places(library);
    // Any other mask is the application's own choice.
    if (places.empty() || places.front() != bound) continue;
    for (const CpuList& place : places) cpus.insert(place.begin(), place.end());
  }
  return {cpus.begin(), cpus.end()};
}

}  // namespace

const CpuList& allowed_cpus() {
  static const auto* const kCpus = new CpuList(find_allowed_cpus());
  return *kCpus;
}

void confine(pthread_t thread, const CpuList& cpus) {
  Mask mask{};
  for (const unsigned cpu : cpus) CPU_SET_S(cpu, sizeof mask, mask.data());
  pthread_setaffinity_np(thread, sizeof mask, mask.data());
}

GroupLimits group_limits(const std::string& root) {
  GroupLimits limits;
  std::ifstream groups(fs::path(root) / "proc/self/cgroup");
  std::string number;
  std::string controllers;  // Empty for v2.
  std::string path;
  while (std::getline(groups, number, ':') && std::getline(groups, controllers, ':') && std::getline(groups, path)) {
    const std::string list = "," + controllers + ",";
    const auto has = [&](const char* controller) { return list.find(controller) != std::string::npos; };
    if (!controllers.empty() && !has(",cpu,") && !has(",memory,")) continue;
    fs::path group = fs::path(root) / "sys/fs/cgroup" / controllers;
    tighten(limits, group);
    for (const fs::path& step : fs::path(path).relative_path()) tighten(limits, group /= step);
  }
  return limits;
}

}  // namespace weft::scheduler
