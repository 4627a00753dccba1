#include "scheduler/allowance.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <locale>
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

}  // namespace

CpuList allowed_cpus() {
  Mask mask{};
  sched_getaffinity(getpid(), sizeof mask, mask.data());
  CpuList cpus;
  for (unsigned cpu = 0; cpu < mask.size() * CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET_S(cpu, sizeof mask, mask.data())) cpus.push_back(cpu);
  }
  return cpus;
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
